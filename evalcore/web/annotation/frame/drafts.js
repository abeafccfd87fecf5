// @ts-check
// Unfinished answers. A draft's version counts the edits of each tab that wrote it, so two copies can be compared
// without a clock: either one holds all of the other's edits, or the evaluator has to choose.

import { INVALID, statusOf, TOO_LARGE } from "./api.js";
import { Shelf } from "./shelf.js";

/** @import { Api } from "./api.js" */
/** @import { Browser, Draft, Entered, Named, SharedDraft, Task, Version } from "./work.js" */

/** Whether the first version holds every edit of the second. @param {Version} [newer] @param {Version} [older] */
export const covers = (newer = {}, older = {}) => Object.keys(older).every((tab) => (newer[tab] ?? 0) >= older[tab]);

/**
 * Whether two records are about one task. A manager may show or hide the source or the reference meanwhile, so only
 * the texts that both have are compared.
 * @param {Named} a @param {Named} b
 */
export const sameTask = (a, b) =>
  a.assignment === b.assignment &&
  Object.entries(a.shown ?? {}).every(([part, digest]) => (b.shown?.[part] ?? digest) === digest);

/** @type {(draft: SharedDraft) => SharedDraft} */
const shared = ({ version, answers, note, seconds }) => ({ version, answers, note, seconds });

/** @type {(record: Named) => Named} */
const named = ({ assignment, shown }) => ({ assignment, shown });

/** @extends {Shelf<Draft>} */
export class Drafts extends Shelf {
  #tab;

  /** @param {Browser} browser @param {string} owner */
  constructor(browser, owner) {
    super(browser, owner, "draft");
    this.#tab = browser.randomId().slice(-10);
  }

  /** Drafts that the server does not have yet. Corrections are not sent until they are submitted. */
  get unsent() {
    return this.all().filter((draft) => draft.shown && !draft.saved && !draft.task);
  }

  /** @param {Named & Entered} task @returns {Draft | undefined} */
  of(task) {
    const stored = this.get(task.assignment);
    // A draft from before a task was answered on another device is no correction of that answer.
    if (!stored || (task.answers && !stored.task)) return undefined;
    // A draft from Evalcore 0.1 names neither its task nor its version.
    const draft = { ...stored, assignment: task.assignment, version: stored.version ?? { released: 1 } };
    return sameTask(draft, task) ? draft : undefined;
  }

  /**
   * Stores an edit of the draft whose version was `from`, and returns the new version.
   * @param {Named & Entered} task @param {Version} from @param {Entered & Pick<Draft, "task" | "reason">} edited
   */
  edit(task, from, edited) {
    const stored = this.of(task);
    const version = { ...from, [this.#tab]: Math.max(from[this.#tab] ?? 0, stored?.version[this.#tab] ?? 0) + 1 };
    const rival = [stored && shared(stored), stored?.rival].find((other) => other && !covers(from, other.version));
    this.put(task.assignment, { ...edited, assignment: task.assignment, shown: task.shown, version, rival });
    return version;
  }

  /** Keeps the time spent on a task, and never an answer. @param {Task} task @param {number} seconds */
  keepTime(task, seconds) {
    const { assignment, shown } = task;
    const draft = this.of(task) ?? { assignment, shown, version: {}, saved: true };
    this.put(assignment, { ...draft, seconds: Math.max(seconds, draft.seconds ?? 0) });
  }

  /** Replaces a draft and its rival with one of the two. @param {Draft} draft @param {Entered} chosen */
  resolve(draft, { answers, note, seconds }) {
    const version = { ...draft.version };
    for (const [tab, edits] of Object.entries(draft.rival?.version ?? {}))
      version[tab] = Math.max(version[tab] ?? 0, edits);
    this.edit(draft.task ?? named(draft), version, { answers, note, seconds, task: draft.task, reason: draft.reason });
  }

  /** @param {Task} task */
  discard(task) {
    if (this.of(task)) this.remove(task.assignment);
  }

  /** Brings the drafts into line with the server's list of open tasks. @param {Task[]} tasks */
  follow(tasks) {
    for (const task of tasks) this.#meet(task, task.draft);
    for (const draft of this.all())
      if (draft.saved && !tasks.some((task) => sameTask(task, draft))) this.remove(draft.assignment);
  }

  /** @param {Api} api */
  async send(api) {
    for (const draft of this.unsent) {
      try {
        const theirs = await api.draft(draft);
        const now = this.of(named(draft));
        if (now && theirs) this.#meet(draft, theirs);
        else if (now && !now.task) this.remove(draft.assignment);
      } catch (failure) {
        // A draft that the server will never take must not hold up the others.
        if (![INVALID, TOO_LARGE].includes(statusOf(failure))) throw failure;
      }
    }
  }

  /** @param {Named} task @param {SharedDraft | null} [theirs] The server's draft of it. */
  #meet({ assignment, shown }, theirs) {
    const ours = this.of({ assignment, shown });
    if (ours?.task) return;
    if (theirs && covers(theirs.version, ours?.version)) {
      const seconds = Math.max(theirs.seconds ?? 0, ours?.seconds ?? 0);
      const rival = covers(theirs.version, ours?.rival?.version) ? undefined : ours?.rival;
      this.put(assignment, { ...theirs, seconds, assignment, shown, saved: true, rival });
    } else if (ours?.answers) {
      const rival = ours.rival ?? (theirs && !covers(ours.version, theirs.version) ? theirs : undefined);
      this.put(assignment, { ...ours, shown, saved: false, rival });
    }
  }
}
