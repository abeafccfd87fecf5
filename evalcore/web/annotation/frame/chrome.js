// @ts-check
// The frame around every task: title, progress, saved state, instructions, notices and buttons.

import { el, fill, newId } from "./dom.js";
import { t } from "./words.js";

/** @import { Child, Shortcut } from "./forms.js" */
/** @import { Session } from "./session.js" */
/** @import { Task, View, Work } from "./work.js" */
/** @typedef {{text: string, notices?: string[]}} Alert The notices are those that its OK button dismisses. */

/** What sets this task apart, in one line above it. @param {Task} task @param {boolean} preview */
export function taskNote(task, preview) {
  const suggested = !task.answers && task.suggested?.some(Boolean);
  const notes = [
    preview && t("This is a preview. Nothing that you submit here counts."),
    task.practice && [el("strong", {}, t("Practice")), " ", t("This task does not count.")],
    task.answers && t("You answered this earlier. You can correct it."),
    suggested && t("This task starts from a suggestion, which may be wrong. Keep, change or delete it, then submit."),
  ].filter(Boolean);
  return (
    notes.length > 0 &&
    el(
      "p",
      { class: "task-note" },
      notes.map((note) => [note, " "]),
    )
  );
}

/** @param {{instructions: string}} campaign @param {Shortcut[]} keys */
export function instructions({ instructions: text }, keys) {
  /** @type {Shortcut[]} */
  const all = [...keys, ["Ctrl + Enter", t("Submit")]];
  /** @type {(shortcut: Shortcut) => Child} */
  const row = ([key, does]) => el("div", {}, el("dt", {}, el("kbd", { dir: "ltr" }, key)), el("dd", {}, does));
  return [
    el("p", { dir: "auto" }, text),
    el("details", { class: "keys" }, el("summary", {}, t("Keyboard shortcuts")), el("dl", {}, all.map(row))),
  ];
}

/**
 * The one thing that the evaluator most needs to know. The rest waits its turn.
 * @param {Session} session @param {View} view @returns {Alert | null}
 */
export function mainAlert(session, view) {
  const { failure, unsaved, outbox, drafts } = session;
  if (failure && (outbox.fragile || drafts.fragile))
    return { text: t("Keep this page open: the server is not saving, and this browser cannot keep your answers.") };
  if (view.reason) return { text: `${t("This answer was not saved.")} ${t(view.reason)}` };
  const notices = session.notices.all();
  if (notices.length) {
    const [{ reason, lost }] = notices;
    const alike = notices.filter((notice) => notice.reason === reason).map(({ id }) => id);
    const n = alike.length;
    const kept =
      n > 1 ? t("{n} answers were kept, but do not count.", { n }) : t("One answer was kept, but does not count.");
    const unplaced = n > 1 ? t("{n} answers could not be saved.", { n }) : t("One answer could not be saved.");
    return { text: `${lost ? unplaced : kept} ${t(reason)}`, notices: alike };
  }
  // Without a task there is nothing to carry on with, and the page itself says that it is waiting.
  if (failure && unsaved && view.task)
    return {
      text: t("The server cannot save just now. Carry on: your answers are kept in this browser and sent again."),
    };
  return null;
}

/** "Saved" means that the server has everything, drafts included. @param {Session} session @param {View} view */
export function savedState(session, view) {
  const drafts = session.drafts.all();
  const travelling = session.unsaved + session.drafts.unsent.length;
  const returned = session.returned.all().length + drafts.filter((draft) => draft.reason).length;
  if (returned || (travelling && session.failure))
    return { state: "unsaved", text: t("Not saved yet: {n}", { n: travelling + returned }) };
  if (travelling) return { state: "saving", text: t("Saving…") };
  const onlyOnScreen = view.task && view.key === "edited" && !session.drafts.of(view.task);
  if (onlyOnScreen || drafts.some((draft) => draft.task || draft.rival))
    return { state: "pending", text: t("Not submitted yet") };
  return { state: "saved", text: t("Saved") };
}

export class Chrome {
  #announced = "";

  /** @param {HTMLElement} host @param {Work} work @param {() => unknown} signOut */
  constructor(host, { campaign, evaluator }, signOut) {
    this.host = host;
    this.bar = el("progress", { "aria-label": t("Progress") });
    // Each takes its own direction, as a right-to-left interface may leave one of them in English.
    this.count = el("bdi", { class: "count" });
    this.saved = el("bdi", { class: "saved" });
    this.help = el("section", { class: "instructions", id: newId(), "aria-label": t("Instructions") });
    this.helpButton = el(
      "button",
      { class: "quiet", "aria-controls": this.help.id, onclick: () => this.showHelp(Boolean(this.help.hidden)) },
      t("Instructions"),
    );
    this.corrections = el("a", { href: `corrections${location.search}`, hidden: true }, t("Corrections"));
    this.alert = el("div", { role: "alert" });
    this.body = el("div", { class: "task" });
    this.problem = el("p", { class: "problem", role: "alert" });
    this.before = el("div", { class: "actions" });
    this.after = el("div", { class: "actions" });
    const header = el(
      "header",
      {},
      el("h1", { dir: "auto" }, campaign.title),
      el("div", { class: "standing" }, this.count, this.saved),
      el(
        "nav",
        {},
        this.corrections,
        this.helpButton,
        el("bdi", { class: "who" }, evaluator.name),
        el("button", { class: "quiet", onclick: signOut }, t("Sign out")),
      ),
      this.bar,
    );
    const footer = el("footer", {}, this.alert, this.problem, this.before, this.after);
    fill(host, header, el("main", {}, this.help, this.body, footer));
  }

  /** @param {boolean} open */
  showHelp(open) {
    this.help.hidden = !open;
    this.helpButton.ariaExpanded = `${open}`;
    if (open) this.host.scrollTop = 0;
  }

  /** @param {Session} session @param {View} view */
  update(session, view) {
    const { done, work } = session;
    Object.assign(this.bar, { max: work.total || 1, value: done });
    if (work.reviewed) this.corrections.hidden = false;
    this.count.textContent = t("{done} of {total} done", { done, total: work.total });
    const { state, text } = savedState(session, view);
    this.saved.dataset.state = state;
    this.saved.textContent = text;
    const alert = mainAlert(session, view);
    // A live region is read aloud whenever it is redrawn, so only news is drawn.
    if (JSON.stringify(alert) === this.#announced) return;
    this.#announced = JSON.stringify(alert);
    const onclick = () => {
      for (const id of alert?.notices ?? []) session.notices.remove(id);
      session.onchange();
    };
    const dismiss = alert?.notices && el("button", { onclick }, t("OK"));
    fill(this.alert, alert && el("div", { class: "banner" }, el("p", {}, alert.text), dismiss));
  }

  /** @param {string} title @param {string} action @param {Child[]} children @returns {Promise<boolean>} */
  confirm(title, action, ...children) {
    /** @type {HTMLFormElement} */
    const form = el(
      "form",
      { method: "dialog" },
      el("h2", {}, title),
      children,
      el(
        "div",
        { class: "actions" },
        el("button", { onclick: () => dialog.close() }, t("Cancel")),
        el("button", { class: "primary", type: "submit", value: "yes" }, action),
      ),
    );
    const dialog = el("dialog", { "aria-label": title, onkeydown: (event) => event.stopPropagation() }, form);
    this.host.append(dialog);
    dialog.showModal();
    return new Promise((resolve) => {
      dialog.onclose = () => {
        dialog.remove();
        resolve(dialog.returnValue === "yes");
      };
    });
  }
}
