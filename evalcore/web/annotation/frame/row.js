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
 * @param {boolean} [options.corrections] Whether to ask what the words should be.
 * @param {{ edit(event: PointerEvent): void, remove(): void, changed(): void }} [options.actions] Absent if it is only read.
 */
export function errorRow(error, { level, typed, words, suggested, corrections, actions }) {
  const summary = el(
    "button",
    { class: "error", title: actions && t("Change this error"), disabled: !actions, onclick: actions?.edit },
    el("span", { class: `severity marked level-${level}` }, t(error.severity)),
    typed && el("strong", { class: !error.type && "untyped" }, typeLabel(error.type) || t("Choose a type")),
    words ? el("q", { dir: "auto" }, words) : el("em", {}, t("Something is missing")),
    words && error.side === "source" && el("span", { class: "muted" }, t("in the source")),
    suggested && el("span", { class: "tag" }, t("Suggested")),
  );
  const { note } = error;
  if (!actions) {
    const corrected = note.correction && el("ins", { dir: "auto" }, note.correction);
    return el("li", {}, summary, corrected, el("span", { dir: "auto" }, note.reason));
  }

  /** @param {keyof typeof note} name @param {string} label */
  const field = (name, label) => {
    const input = el("input", {
      type: "text",
      dir: "auto",
      maxlength: 5000,
      placeholder: label,
      "aria-label": label,
      value: note[name],
      oninput() {
        note[name] = input.value;
        actions.changed();
      },
    });
    return input;
  };
  const correction = (corrections || Boolean(note.correction)) && field("correction", t("Correction (optional)"));
  const remove = el(
    "button",
    { class: "quiet", title: t("Delete"), "aria-label": t("Delete"), onclick: actions.remove },
    "✕",
  );
  return el(
    "li",
    { class: correction && "corrects" },
    summary,
    correction,
    field("reason", t("Reason (optional)")),
    remove,
  );
}
