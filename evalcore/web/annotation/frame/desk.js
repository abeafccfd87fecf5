// @ts-check
// Decides what is in front of the evaluator, and what their actions do to it. It draws nothing.

import { covers, sameTask } from "./drafts.js";

/** @import { Session } from "./session.js" */
/** @import { Entered, Returned, Task, View } from "./work.js" */

// In these states nothing more is wanted of the evaluator, not even the answer on their screen.
const DISMISSED = ["excluded", "removed", "turned_down", "screened_out", "declined"];

export class Desk {
  /** Called when `view` has been replaced. */
  onshow = () => {};
  /** Called when anything else may have changed. */
  onchange = () => {};
  /** @type {View} */
  view = { key: "" };

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    session.onchange = () => this.update();
    session.onelsewhere = ({ task, version }) => {
      const { view } = this;
      if (view.task && sameTask(view.task, task) && covers(version, view.version)) view.kept = false;
    };
  }

  /** News never takes away a task that someone is working on, except to show a newer draft of it. */
  update() {
    const { view, session } = this;
    if (!view.kept || !view.task || this.#dismissed) {
      const due = this.#due();
      if (due.key !== view.key) this.#show(due);
    } else {
      const draft = session.drafts.of(view.task);
      if (draft && (draft.rival || !covers(view.version, draft.version)))
        this.#show({ ...this.#open(view.task), kept: true });
    }
    this.onchange();
  }

  /** @param {Entered} entered */
  edit(entered) {
    const { view, session } = this;
    const { task, reason } = view;
    if (!task) return;
    const pending = Boolean(task.answers || reason);
    const version = session.drafts.edit(task, view.version ?? {}, pending ? { ...entered, task, reason } : entered);
    if (view.returned) session.returned.remove(view.returned.id);
    Object.assign(view, { key: "edited", version, pending, kept: true, returned: undefined });
    session.saveDraftsSoon();
    this.update();
  }

  /** Keeps the time spent reading an open task. @param {number} seconds @param {Entered["answers"]} [answers] */
  pause(seconds, answers) {
    const { task, pending, version } = this.view;
    const { drafts } = this.session;
    const draft = task && drafts.of(task);
    // A corrected post-edit holds its own running time, which must stay in step with the draft's.
    if (draft?.task && answers && covers(version, draft.version)) drafts.put(draft.assignment, { ...draft, answers });
    if (task && (pending ? draft : !task.answers)) drafts.keepTime(task, seconds);
  }

  /** @param {Entered & {abandon?: boolean}} entered */
  submit(entered) {
    const { task, version, returned } = this.view;
    if (task) this.session.submit({ ...entered, task, version });
    if (returned) this.session.returned.remove(returned.id);
    this.#next();
  }

  /** Drops a correction or a refused answer, or leaves a lesson. */
  discard() {
    const { task, pending, returned, lesson } = this.view;
    if (lesson) this.session.lessons.remove(lesson.task.assignment);
    if (returned) this.session.returned.remove(returned.id);
    else if (task && pending) this.session.drafts.discard(task);
    this.#next();
  }

  /** @param {"mine" | "theirs"} which */
  choose(which) {
    const { session } = this;
    const { choice } = this.view;
    if (choice?.draft) {
      session.drafts.resolve(choice.draft, choice[which]);
      session.saveDraftsSoon();
    } else if (choice?.returned) {
      const { id, task, answers, note } = choice.returned;
      // The time that the answer took was recorded when it first arrived.
      if (which === "mine") session.submit({ task, answers, note, seconds: 0 });
      session.returned.remove(id);
    }
    this.#next();
  }

  /** Resolves to whether there is an earlier answer. Rejects if the server is needed and cannot be reached. */
  async back() {
    const { view } = this;
    const { version } = view;
    const task = await this.session.before(view.task?.position);
    // The evaluator may have carried on while the server was asked.
    if (task && view === this.view && version === view.version) {
      this.#show({ ...this.#open(task), kept: true });
      this.onchange();
    }
    return Boolean(task);
  }

  get #dismissed() {
    return this.session.signedOut || DISMISSED.includes(this.session.work.state);
  }

  /** @returns {View} */
  #due() {
    const { session } = this;
    const { state, campaign } = session.work;
    if (this.#dismissed) return ending(session.signedOut ? "left" : state);
    const [lesson] = session.lessons.all();
    if (lesson) return { key: `lesson ${lesson.task.assignment}`, lesson };
    const correcting = session.drafts.all().find((draft) => draft.task)?.task;
    if (correcting) return this.#open(correcting);
    // A refusal may come of a changed scheme, so its answer returns only once the scheme has been fetched again.
    const returned = session.returned
      .all()
      .find(({ id, conflict }) => conflict || !session.refreshing || id === this.view.key);
    if (returned) return reopened(returned);
    const awaitsKey = campaign.training && !session.failure && session.outbox.all().some(({ task }) => task.practice);
    const [task] = session.queue;
    if (task && !awaitsKey) return this.#open(task);
    // Asking again, or failing to, is no reason to take away what the server said last.
    const stands = session.settled || (!session.unsaved && (this.view.ending === state || session.failure));
    return ending(stands && state !== "working" ? state : session.failure ? "cut" : "sending");
  }

  /** A task with its draft, if it has one. @param {Task} wanted @returns {View} */
  #open(wanted) {
    const draft = this.session.drafts.of(wanted);
    const task = draft?.task ?? wanted;
    const { version = {}, rival, reason, note, seconds } = draft ?? {};
    const key = JSON.stringify([task.assignment, task.shown, task.based_on, version, rival?.version]);
    if (draft && rival) return { key, choice: { task, mine: draft, theirs: rival, draft } };
    const answers = draft?.answers ?? task.answers ?? (task.suggested?.some(Boolean) ? task.suggested : null);
    return { key, task, answers, note, seconds, version, reason, pending: Boolean(draft?.task) };
  }

  #next() {
    this.view = { key: "" };
    this.update();
  }

  /** @param {View} view */
  #show(view) {
    this.view = view;
    this.onshow();
  }
}

/** @type {(name: string) => View} */
const ending = (name) => ({ key: name, ending: name });

/** @param {Returned} returned @returns {View} */
function reopened(returned) {
  const { id, task, answers, note, seconds, reason, conflict } = returned;
  if (conflict) return { key: id, choice: { task, mine: returned, theirs: task, returned } };
  return { key: id, task, answers, note, seconds, reason, returned, pending: true };
}
