// Decides what is on the screen, and what the buttons do.

import { Chrome, instructions, taskBanners } from "./chrome.js";
import { Clock } from "./clock.js";
import { el, fill, isEnter, withControl } from "./dom.js";
import { ENDINGS } from "./endings.js";
import { showLesson, showTask } from "./task.js";
import { t } from "./words.js";

// The second half of a double click or press must not answer a task that nobody has read.
const UNREAD_MS = 500;

const button = (label, onclick, kind) => el("button", { class: kind, onclick }, label);

export class Screen {
  #clock = new Clock();
  // What is shown: a `task` (with its `form`), a `lesson` or an `ending`.
  #view = {};
  #left = false;

  constructor(host, session, mount) {
    this.session = session;
    this.mount = mount;
    this.chrome = new Chrome(host, session.work, () => this.#signOut());
    this.chrome.showHelp(!session.done && Boolean(this.campaign.instructions));
    session.onchange = () => this.#update();
    document.body.addEventListener("keydown", (event) => this.#key(event));
    host.addEventListener("click", (event) => this.#view.unread && event.detail > 1 && event.stopPropagation(), true);
    addEventListener("pagehide", () => this.#leave());
    addEventListener("beforeunload", (event) => {
      if (!this.#left && (session.unsaved || session.drafts.fragile)) event.preventDefault();
    });
    this.#update();
  }

  // A manager may change the scheme or the instructions while this page is open.
  get campaign() {
    return { ...this.session.work.campaign, mount: this.mount };
  }

  #due() {
    const { session } = this;
    if (this.#left) return { key: "left", ending: "left" };
    const [lesson] = session.lessons.all();
    if (lesson) return { key: `lesson ${lesson.task.assignment}`, lesson };
    const awaitsKey =
      this.campaign.training && !session.failure && session.outbox.all().some((entry) => entry.task.practice);
    // A refusal may come of a changed scheme, so its answer returns only once the scheme has been fetched again.
    const held = session.drafts.all().find((draft) => draft.task && !(draft.reason && session.refreshing));
    const task = held?.task ?? session.queue[0];
    if (task && !awaitsKey) return { key: `task ${task.assignment} ${held?.reason}`, task };
    const { state } = session.work;
    // Asking again, as a paused or finished page does, is no reason to take its message away.
    const stands = session.settled || (this.#view.ending === state && !session.unsaved);
    const ending = stands && state !== "working" ? state : session.failure ? "cut" : "sending";
    return { key: ending, ending };
  }

  // News from the server or another tab never takes away a task that someone is working on or went back to.
  #update() {
    const view = this.#view;
    if (!view.touched && !view.revisited) {
      const due = this.#due();
      if (due.key !== view.key) this.#show(due);
    }
    this.chrome.update(this.session);
  }

  #next() {
    this.#view = {};
    this.#update();
  }

  #show(view) {
    const { body, problem, host, help } = this.chrome;
    this.#view = view;
    fill(body);
    fill(problem);
    if (view.task) this.#showTask(view);
    else if (view.lesson) view.form = showLesson(body, this.campaign, view.lesson);
    else body.append(ENDINGS[view.ending](this.session.work));
    if (!help.firstChild || view.form?.keys) fill(help, instructions(this.campaign, view.form?.keys ?? []));
    view.unread = true;
    setTimeout(() => this.#read(view), UNREAD_MS);
    this.#drawButtons();
    host.scrollTop = 0;
    if (view.form) view.form.focus();
    else body.querySelector("h2").focus();
  }

  #showTask(view) {
    const { task } = view;
    const stored = this.session.drafts.get(task.assignment);
    // A draft from before a task was answered on another device is not its answer.
    const draft = task.answers && !stored?.task ? null : stored;
    const suggested = !task.answers && task.suggested?.some(Boolean) && task.suggested;
    Object.assign(view, { stored, reason: draft?.reason, touched: Boolean(draft?.task) });
    fill(this.chrome.body, taskBanners(task, view.reason, suggested));
    this.#clock.start(draft?.seconds ?? 0);
    view.form = showTask(this.chrome.body, this.campaign, task, {
      answers: draft?.answers ?? task.answers ?? (suggested || null),
      note: draft?.note,
      changed: () => this.#changed(view),
      submit: () => view === this.#view && this.#submit(),
      seconds: () => this.#clock.seconds,
    });
  }

  #drawButtons() {
    const { task, lesson, ending, touched, reason } = this.#view;
    const { work, done } = this.session;
    const reopened = task?.answers || reason;
    const canGoBack = done > 0 && (task ? !(reopened && touched) : ending === "finished" || ending === "cut");
    const onward = task && task.kind !== "break" ? t("Submit") : t("Continue");
    const label = task?.answers ? t("Save correction") : onward;
    const canSkip = work.campaign.can_abandon && task?.content && !task.answers;
    this.primary = (task || lesson) && button(label, () => this.#submit(), "primary");
    this.primary?.setAttribute("aria-disabled", this.#view.unread);
    fill(
      this.chrome.before,
      canGoBack && button(t("Back"), () => this.#back()),
      canSkip && button(t("Skip this input"), () => this.#skip(), "quiet"),
    );
    fill(
      this.chrome.after,
      reopened && button(touched ? t("Discard changes") : t("Cancel"), () => this.#discard()),
      this.primary,
    );
  }

  #read(view) {
    view.unread = false;
    if (view === this.#view) this.primary?.removeAttribute("aria-disabled");
  }

  #changed(view) {
    if (view !== this.#view) return;
    const first = !view.touched;
    view.touched = true;
    this.#read(view);
    this.#keepDraft();
    fill(this.chrome.problem);
    if (first && view.task.answers) this.#drawButtons();
  }

  #entry() {
    const { task, form } = this.#view;
    return { task, answers: form.answers(), note: form.note?.(), seconds: this.#clock.seconds };
  }

  #keepDraft() {
    const { task, ...draft } = this.#entry();
    const { reason } = this.#view;
    this.session.drafts.put(task.assignment, task.answers || reason ? { ...draft, task, reason } : draft);
  }

  // Time spent reading is kept too, unless that would overwrite what another tab has drafted meanwhile.
  #leave() {
    const { task, touched, stored } = this.#view;
    const alone = () => JSON.stringify(this.session.drafts.get(task.assignment)) === JSON.stringify(stored);
    if (touched || (task && !task.answers && alone())) this.#keepDraft();
  }

  #key(event) {
    if (!isEnter(event) || !withControl(event) || !this.primary) return;
    event.preventDefault();
    this.#submit();
  }

  #submit() {
    const { lesson, form, unread } = this.#view;
    if (unread) return;
    if (lesson) {
      this.session.lessons.remove(lesson.task.assignment);
      return this.#next();
    }
    const problem = form.problem();
    if (problem) {
      fill(this.chrome.problem, problem);
      form.focus();
      return document.activeElement.scrollIntoView({ block: "nearest" });
    }
    this.session.submit(this.#entry());
    this.chrome.showHelp(false);
    this.#next();
  }

  async #skip() {
    const view = this.#view;
    const reason = el("input", { type: "text", dir: "auto", required: true, pattern: ".*\\S.*", maxlength: 2000 });
    const label = el("label", {}, t("Why can it not be judged?"), reason);
    view.revisited = true;
    const warning = el("p", {}, t("You cannot come back to it."));
    if (!(await this.chrome.confirm(t("Skip this input"), t("Skip"), warning, label))) return;
    this.session.submit({ ...this.#entry(), abandon: true, note: reason.value.trim() });
    this.#next();
  }

  async #back() {
    const view = this.#view;
    const task = await this.session.before(view.task?.position).catch(() => null);
    if (view !== this.#view) return;
    if (task === null) return fill(this.chrome.problem, t("Going back needs a connection."));
    if (!task) return fill(this.chrome.problem, t("There is no earlier answer."));
    this.#leave();
    this.#show({ task, revisited: true });
  }

  #discard() {
    if (this.#view.touched) this.session.drafts.remove(this.#view.task.assignment);
    this.#next();
  }

  async #signOut() {
    const { session, chrome } = this;
    const warning = t(
      "Some answers are not saved yet. They are sent only when you open your link again in this browser.",
    );
    if (session.unsaved && !(await chrome.confirm(t("Sign out"), t("Sign out"), el("p", {}, warning)))) return;
    try {
      await session.api.signOut();
    } catch {
      return fill(chrome.problem, t("Signing out needs a connection."));
    }
    this.#left = true;
    this.#next();
    chrome.host.classList.add("left");
  }
}
