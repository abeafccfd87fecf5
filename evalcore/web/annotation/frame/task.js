// @ts-check
// One task's body: the protocol's form between its neighbours in the document, or a break, or a comment box.

import { arrange } from "./arranging.js";
import { el } from "./dom.js";
import { revealHighlight } from "./layout.js";
import { outputLabel, passage } from "./passage.js";
import { ignoreStrayClicks } from "./pointer.js";
import * as ui from "./ui.js";
import { t } from "./words.js";

/** @import { Child, Form, FormOptions } from "./forms.js" */
/** @import { Choice, Entered, Lesson, MountedCampaign, Neighbour, Task } from "./work.js" */
/** @typedef {Form & {note?: () => string | null, firstText?: HTMLElement | null}} TaskForm */
/** @typedef {Partial<Pick<FormOptions, "changed" | "submit" | "seconds" | "readOnly">> & Omit<Entered, "seconds">} Options */

const NOTHING = () => {};

/**
 * `campaign.mount` is the protocol's form.js. Returns what that does, plus `note()` for a comment.
 * @param {HTMLElement} parent @param {MountedCampaign} campaign @param {Partial<Task>} task @param {Options} options
 * @returns {TaskForm}
 */
export function showTask(parent, campaign, task, options) {
  if (task.kind === "break") return showBreak(parent);
  if (task.kind === "feedback") return showComments(parent, options);
  const root = el("div", { class: `form form-${campaign.protocol}` });
  parent.append(...[context(task, "before"), root, context(task, "after")].filter((part) => part !== null));
  ignoreStrayClicks(root.closest(".evalcore") ?? root);
  const form = campaign.mount(root, {
    form: campaign.form,
    content: task.content,
    suggested: task.suggested,
    changed: NOTHING,
    submit: NOTHING,
    seconds: () => 0,
    readOnly: false,
    t,
    ui,
    ...options,
    answers: options.answers ?? null,
  });
  const firstText = arrange(root, task.content ?? {}, form.focus);
  revealHighlight(root);
  return { ...form, firstText };
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const message = (title, ...children) =>
  el(
    "div",
    { class: "message" },
    el("h2", { tabindex: -1 }, title),
    children.map((child) => (typeof child === "string" ? el("p", {}, child) : child)),
  );

/** @param {HTMLElement} parent @returns {TaskForm} */
function showBreak(parent) {
  const box = message(t("Time for a break"), t("Rest for as long as you like. Your link brings you back here."));
  parent.append(box);
  return { answers: () => [], problem: () => null, focus: () => box.querySelector("h2")?.focus() };
}

/** @param {HTMLElement} parent @param {Options} options @returns {TaskForm} */
function showComments(parent, { note, changed = NOTHING }) {
  const question = t("Do you have any comments?");
  const box = el(
    "textarea",
    { rows: 6, dir: "auto", maxlength: 20_000, "aria-label": question, oninput: changed },
    note,
  );
  parent.append(message(question, t("Tell us what was hard or unclear, or leave this empty."), box));
  return { answers: () => [], note: () => box.value.trim() || null, problem: () => null, focus: () => box.focus() };
}

/** @param {Partial<Task>} task @param {"before" | "after"} side */
function context({ context: items, content }, side) {
  if (!items?.[0][side].length) return null;
  /** @type {(neighbour: Neighbour | undefined, index: number) => Child} */
  const output = (neighbour, index) =>
    neighbour?.output &&
    el("div", {}, items.length > 1 && el("small", {}, outputLabel(index, items.length)), passage(neighbour.output));
  /** @type {(neighbour: Neighbour, place: number) => Child} */
  const neighbour = ({ source }, place) =>
    el(
      "li",
      {},
      source && content?.source ? passage(source) : null,
      el(
        "div",
        {},
        items.map((item, index) => output(item[side][place], index)),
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

/**
 * One task with several answers side by side, none of which can be changed.
 * @param {HTMLElement} parent @param {MountedCampaign} campaign @param {Task} task
 * @param {{title: string, entered: Entered, action?: Child}[]} sides
 */
function showSides(parent, campaign, { content }, sides) {
  const row = parent.appendChild(el("div", { class: "sides" }));
  for (const { title, entered, action } of sides) {
    const side = row.appendChild(el("section", { "aria-label": title }, el("h2", { tabindex: -1 }, title)));
    if (content) showTask(side, campaign, { content }, { answers: entered.answers, readOnly: true });
    else side.append(el("p", { class: "card text", dir: "auto" }, entered.note));
    if (action) side.append(el("div", { class: "actions" }, action));
  }
}

/**
 * Training feedback: the evaluator's own answer beside the key.
 * @param {HTMLElement} parent @param {MountedCampaign} campaign @param {Lesson} lesson
 */
export function showLesson(parent, campaign, { task, answers, expected }) {
  showSides(parent, campaign, task, [
    { title: t("Your answer"), entered: { answers } },
    { title: t("The expected answer"), entered: { answers: expected } },
  ]);
}

/**
 * Asks which of two answers to one task the evaluator means.
 * @param {HTMLElement} parent @param {MountedCampaign} campaign @param {Choice} choice
 * @param {(which: "mine" | "theirs") => unknown} choose
 */
export function showChoice(parent, campaign, choice, choose) {
  const why = choice.draft
    ? t("You also worked on this task in another tab or on another device.")
    : t("You also answered this task in another tab or on another device.");
  parent.append(
    el("div", { class: "choice" }, el("h2", { tabindex: -1 }, t("Which one do you want to keep?")), el("p", {}, why)),
  );
  /** @type {(which: "mine" | "theirs", title: string) => {title: string, entered: Entered, action: Child}} */
  const side = (which, title) => ({
    title,
    entered: choice[which],
    action: el("button", { class: "primary choose", onclick: () => choose(which) }, t("Keep this one")),
  });
  showSides(parent, campaign, choice.task, [side("mine", t("From this page")), side("theirs", t("From elsewhere"))]);
}
