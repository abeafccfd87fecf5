// One task's body: the protocol's form between its neighbours in the document, or a break, or a comment box.

import { el } from "./dom.js";
import { revealHighlight } from "./layout.js";
import { outputLabel, passage } from "./passage.js";
import * as ui from "./ui.js";
import { t } from "./words.js";

const NOTHING = () => {};

// `campaign.mount` is the protocol's form.js. Returns what that does, plus `note()` for a comment.
export function showTask(parent, campaign, task, options) {
  if (task.kind === "break") return showBreak(parent);
  if (task.kind === "feedback") return showComments(parent, options);
  const root = el("div", { class: `form form-${campaign.protocol}` });
  parent.append(...[context(task, "before"), root, context(task, "after")].filter(Boolean));
  const form = campaign.mount(root, {
    form: campaign.form,
    content: task.content,
    answers: null,
    suggested: task.suggested,
    changed: NOTHING,
    submit: NOTHING,
    seconds: () => 0,
    readOnly: false,
    t,
    ui,
    ...options,
  });
  revealHighlight(root);
  return form;
}

export const message = (title, ...children) =>
  el(
    "div",
    { class: "message" },
    el("h2", { tabindex: -1 }, title),
    children.map((child) => (typeof child === "string" ? el("p", {}, child) : child)),
  );

function showBreak(parent) {
  const box = message(t("Time for a break"), t("Rest for as long as you like. Your link brings you back here."));
  parent.append(box);
  return { answers: () => [], problem: () => null, focus: () => box.firstChild.focus() };
}

function showComments(parent, { note, changed }) {
  const question = t("Do you have any comments?");
  const box = el(
    "textarea",
    { rows: 6, dir: "auto", maxlength: 20_000, "aria-label": question, oninput: changed },
    note,
  );
  parent.append(message(question, t("Tell us what was hard or unclear, or leave this empty."), box));
  return { answers: () => [], note: () => box.value.trim() || null, problem: () => null, focus: () => box.focus() };
}

function context({ context: items, content }, side) {
  if (!items?.[0][side].length) return null;
  const output = (item, place, index) =>
    item[side][place].output &&
    el(
      "div",
      {},
      items.length > 1 && el("small", {}, outputLabel(index, items.length)),
      passage(item[side][place].output),
    );
  const neighbour = ({ source }, place) =>
    el(
      "li",
      {},
      source && content.source && passage(source),
      el(
        "div",
        {},
        items.map((item, index) => output(item, place, index)),
      ),
    );
  const label = side === "before" ? t("Earlier in the document") : t("Later in the document");
  const list = el("ol", {}, items[0][side].map(neighbour));
  return el(
    "section",
    { class: `context ${side}`, "aria-label": label },
    el("h2", {}, label),
    el("div", { tabindex: 0 }, list),
  );
}

// Training feedback: the evaluator's own answer beside the key.
export function showLesson(parent, campaign, { task, answers, expected }) {
  const sides = el("div", { class: "lesson" });
  parent.append(sides);
  for (const [title, shown] of [
    [t("Your answer"), answers],
    [t("The expected answer"), expected],
  ]) {
    const side = el("section", { "aria-label": title }, el("h2", { tabindex: -1 }, title));
    sides.append(side);
    showTask(side, campaign, { content: task.content }, { answers: shown, readOnly: true });
  }
  return { focus: () => sides.querySelector("h2").focus({ preventScroll: true }) };
}
