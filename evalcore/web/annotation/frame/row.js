// @ts-check
// One marked error, in the list under its output.

import { el } from "./dom.js";
import { typeLabel } from "./picker.js";
import { t } from "./words.js";

/**
 * @param {import("./errors.js").Entry} error
 * @param {object} options
 * @param {number} options.level
 * @param {boolean} options.typed
 * @param {string} [options.words]
 * @param {boolean} [options.suggested]
 * @param {{ edit(event: PointerEvent): void, remove(): void, changed(): void }} [options.actions] Absent if it is only read.
 */
export function errorRow(error, { level, typed, words, suggested, actions }) {
  const summary = el(
    "button",
    { class: "error", title: actions && t("Change this error"), disabled: !actions, onclick: actions?.edit },
    el("span", { class: `severity marked level-${level}` }, t(error.severity)),
    typed && el("strong", { class: !error.type && "untyped" }, typeLabel(error.type) || t("Choose a type")),
    words ? el("q", { dir: "auto" }, words) : el("em", {}, t("Something is missing")),
    words && error.side === "source" && el("span", { class: "muted" }, t("in the source")),
    suggested && el("span", { class: "tag" }, t("Suggested")),
  );
  if (!actions) return el("li", {}, summary, el("span", { dir: "auto" }, error.note.reason));

  const why = t("Reason (optional)");
  const reason = el("input", {
    type: "text",
    dir: "auto",
    maxlength: 5000,
    placeholder: why,
    "aria-label": why,
    value: error.note.reason,
    oninput() {
      error.note.reason = reason.value;
      actions.changed();
    },
  });
  const remove = el(
    "button",
    { class: "quiet", title: t("Delete"), "aria-label": t("Delete"), onclick: actions.remove },
    "✕",
  );
  return el("li", {}, summary, reason, remove);
}
