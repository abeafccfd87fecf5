// @ts-check
// Draws what the desk holds, with its buttons.

import { Chrome, instructions, taskNote } from "./chrome.js";
import { Clock } from "./clock.js";
import { el, fill, isEnter, withControl } from "./dom.js";
import { ENDINGS } from "./endings.js";
import { showChoice, showLesson, showTask } from "./task.js";
import { t } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @import { Mount } from "./forms.js" */
/** @import { TaskForm } from "./task.js" */
/** @import { Task, View } from "./work.js" */

// The second half of a double click or press must not answer a task that nobody has read.
const UNREAD_MS = 500;

/** @type {(label: string, onclick: () => unknown, kind?: string) => HTMLButtonElement} */
const button = (label, onclick, kind) => el("button", { class: kind, onclick }, label);

export class Screen {
  #clock = new Clock();
  #unread = true;
  /** @type {TaskForm | undefined} */
  #form;
  /** @type {HTMLButtonElement | undefined} */
  #primary;

  /** @param {HTMLElement} host @param {Desk} desk @param {Mount} mount */
  constructor(host, desk, mount) {
    const { session } = desk;
    this.desk = desk;
    this.session = session;
    this.mount = mount;
    this.chrome = new Chrome(host, session.work, () => this.#signOut());
    const keptOut = ["screened_out", "declined"].includes(session.work.state);
    this.chrome.showHelp(!session.done && !keptOut && Boolean(this.campaign.instructions));
    desk.onshow = () => this.#show(desk.view);
    desk.onchange = () => this.chrome.update(session, desk.view);
    document.body.addEventListener("keydown", (event) => this.#key(event));
    host.addEventListener("click", (event) => this.#unread && event.detail > 1 && event.stopPropagation(), true);
    addEventListener("pagehide", () => desk.pause(this.#clock.seconds, this.#form?.answers()));
    addEventListener("beforeunload", (event) => {
      if (!session.signedOut && (session.unsaved || session.drafts.fragile || session.returned.fragile))
        event.preventDefault();
    });
    desk.update();
  }

  // A manager may change the scheme or the instructions while this page is open.
  get campaign() {
    return { ...this.session.work.campaign, mount: this.mount };
  }

  /** @param {View} view */
  #show(view) {
    const { body, problem, host, help } = this.chrome;
    fill(body);
    fill(problem);
    host.classList.toggle("left", view.ending === "left");
    this.#form = undefined;
    if (view.task) this.#form = this.#showTask(view, view.task);
    else if (view.lesson) showLesson(body, this.campaign, view.lesson);
    else if (view.choice)
      showChoice(body, this.campaign, view.choice, (which) => this.#unread || this.desk.choose(which));
    else body.append(ENDINGS[/** @type {keyof typeof ENDINGS} */ (view.ending)](this.session.work));
    host.classList.toggle("wide", Boolean(body.querySelector(":scope > .wide")));
    host.classList.remove("picking-beside");
    if (!help.firstChild || this.#form?.keys) fill(help, instructions(this.campaign, this.#form?.keys ?? []));
    this.#unread = true;
    setTimeout(() => view === this.desk.view && this.#read(), UNREAD_MS);
    this.#drawButtons();
    for (const choose of body.querySelectorAll(".choose")) choose.ariaDisabled = "true";
    host.scrollTop = 0;
    if (this.#form?.firstText) this.#form.firstText.focus({ preventScroll: true });
    else if (this.#form) this.#form.focus();
    else body.querySelector("h2")?.focus({ preventScroll: true });
  }

  /** @param {View} view @param {Task} task */
  #showTask(view, task) {
    fill(this.chrome.body, taskNote(task, this.session.work.evaluator.preview));
    this.#clock.start(view.seconds ?? 0);
    return showTask(this.chrome.body, this.campaign, task, {
      answers: view.answers,
      note: view.note,
      changed: () => view === this.desk.view && this.#changed(),
      submit: () => view === this.desk.view && this.#submit(),
      seconds: () => this.#clock.seconds,
    });
  }

  #drawButtons() {
    const { task, lesson, ending, pending } = this.desk.view;
    const { work, done } = this.session;
    const canGoBack = done > 0 && (task ? !pending : ending === "finished" || ending === "cut");
    const onward = task && task.kind !== "break" ? t("Submit") : t("Continue");
    const label = task?.answers ? t("Save correction") : onward;
    const canSkip = work.campaign.can_abandon && task?.content && !task.answers;
    this.#primary = (task || lesson) && button(label, () => this.#submit(), "primary");
    this.#primary?.setAttribute("aria-disabled", `${this.#unread}`);
    fill(
      this.chrome.before,
      canGoBack && button(t("Back"), () => this.#back()),
      canSkip && button(t("Skip this input"), () => this.#skip(), "quiet"),
    );
    fill(
      this.chrome.after,
      (pending || task?.answers) && button(pending ? t("Discard changes") : t("Cancel"), () => this.desk.discard()),
      this.#primary,
    );
  }

  #read() {
    this.#unread = false;
    this.#primary?.removeAttribute("aria-disabled");
    for (const choose of this.chrome.body.querySelectorAll(".choose")) choose.removeAttribute("aria-disabled");
  }

  #changed() {
    if (!this.#form) return;
    const { pending } = this.desk.view;
    this.#read();
    fill(this.chrome.problem);
    this.desk.edit(this.#entered());
    if (this.desk.view.pending !== pending) this.#drawButtons();
  }

  #entered() {
    return { answers: this.#form?.answers(), note: this.#form?.note?.(), seconds: this.#clock.seconds };
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (!isEnter(event) || !withControl(event) || !this.#primary) return;
    event.preventDefault();
    this.#submit();
  }

  #submit() {
    if (this.#unread) return;
    if (!this.#form) return this.desk.discard();
    const problem = this.#form.problem();
    if (problem) {
      fill(this.chrome.problem, problem);
      this.#form.focus();
      return document.activeElement?.scrollIntoView({ block: "nearest" });
    }
    this.chrome.showHelp(false);
    this.desk.submit(this.#entered());
  }

  async #skip() {
    const { view } = this.desk;
    const reason = el("input", { type: "text", dir: "auto", required: true, pattern: ".*\\S.*", maxlength: 2000 });
    const label = el("label", {}, t("Why can it not be judged?"), reason);
    view.kept = true;
    const warning = el("p", {}, t("You cannot come back to it."));
    const confirmed = await this.chrome.confirm(t("Skip this input"), t("Skip"), warning, label);
    if (confirmed && view === this.desk.view)
      this.desk.submit({ ...this.#entered(), abandon: true, note: reason.value.trim() });
  }

  async #back() {
    this.desk.pause(this.#clock.seconds, this.#form?.answers());
    try {
      if (!(await this.desk.back())) fill(this.chrome.problem, t("There is no earlier answer."));
    } catch {
      fill(this.chrome.problem, t("Going back needs a connection."));
    }
  }

  async #signOut() {
    const { session, chrome } = this;
    const warning = t(
      "Some answers are not saved yet. They are sent only when you open your link again in this browser.",
    );
    if (session.unsaved && !(await chrome.confirm(t("Sign out"), t("Sign out"), el("p", {}, warning)))) return;
    try {
      await session.signOut();
    } catch {
      return fill(chrome.problem, t("Signing out needs a connection."));
    }
    this.desk.update();
  }
}
