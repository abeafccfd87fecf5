// @ts-check
// An evaluator's work as this tab knows it, kept in step with the server. It draws nothing.

import { REWOUND, SIGNED_OUT, statusOf } from "./api.js";
import { Drafts, sameTask } from "./drafts.js";
import { Outbox } from "./outbox.js";
import { COPY, Shelf } from "./shelf.js";

/** @import { Api } from "./api.js" */
/** @import { Answer, Browser, Entry, Lesson, Notice, Returned, Task, Verdict, Work } from "./work.js" */

const LOW = 4; // a pool leases more once fewer than five tasks are open
const REFRESH_EVERY = 5;
const POLL_MS = 20_000;
const PAINT_MS = 30; // the next task is drawn before an answer is sent
const DRAFT_MS = 3000;
const BACK_PATIENCE_MS = 1500;
const LONGEST_RETRY_MS = 15_000;
const LONGEST_HISTORY = 50;
// In these states the server lists no tasks, and so cannot show that it still has their drafts after a restore.
const UNLISTED = ["paused", "closed", "entering"];

/** @param {Browser} browser @param {string} owner @returns {Shelf<Work>} */
const copies = (browser, owner) => new Shelf(browser, owner, COPY);

/** The tasks that were in hand when this browser last reached the server. @param {Browser} browser @param {string} owner */
export const keptWork = (browser, owner) => copies(browser, owner).get("work");

export class Session {
  onchange = () => {};
  /** Called with each answer that another tab submits. @type {(entry: Entry) => void} */
  onelsewhere = () => {};
  /** Why the last attempt to reach the server failed, if it did. @type {unknown} */
  failure = null;
  /** Answered since the server last listed the open tasks. @type {Set<Task>} */
  #passed = new Set();
  /** For going back without a connection. @type {Map<number, Task>} */
  #answered = new Map();
  #stale = true;
  #pollDue = false;
  #draftsDue = true;
  #draftsTimed = false;
  #busy = false;
  #left = false;
  #retries = 0;
  #cancelTimer = () => {};
  #browser;
  #copies;

  /** @param {Browser} browser @param {Api} api @param {Work} work Only to start with: `sync` asks again. */
  constructor(browser, api, work) {
    const owner = work.evaluator.key;
    this.#browser = browser;
    this.#copies = copies(browser, owner);
    this.api = api;
    this.work = work;
    this.outbox = new Outbox(browser, owner);
    this.drafts = new Drafts(browser, owner);
    /** @type {Shelf<Returned>} */
    this.returned = new Shelf(browser, owner, "returned");
    /** @type {Shelf<Notice>} */
    this.notices = new Shelf(browser, owner, "notice");
    /** @type {Shelf<Lesson>} */
    this.lessons = new Shelf(browser, owner, "lesson");
    this.#passWaiting();
  }

  /** The open tasks that have no answer here. */
  get queue() {
    return this.work.tasks.filter((task) => !this.#isPassed(task));
  }

  get done() {
    return this.work.done + this.work.tasks.filter((task) => task.content && this.#isPassed(task)).length;
  }

  get unsaved() {
    return this.outbox.all().length;
  }

  /** Only the server can say that nothing is left, and only after it has everything. */
  get settled() {
    return !this.unsaved && !this.#passed.size && !this.#stale;
  }

  get refreshing() {
    return this.#stale && !this.failure;
  }

  get signedOut() {
    return this.#left || statusOf(this.failure) === SIGNED_OUT;
  }

  /** @param {Answer} answer */
  submit(answer) {
    const entry = this.outbox.add({ ...answer, task: { ...answer.task, draft: undefined } });
    this.drafts.discard(answer.task);
    for (const corrected of answer.task.based_on ?? []) this.returned.remove(corrected);
    this.#pass(entry);
    this.#browser.later(() => this.sync(), PAINT_MS);
  }

  /** The last answered task before a position, or with no position the last of all. @param {number} [position] */
  async before(position = undefined) {
    const known = () => [...this.#answered.values()].filter((task) => !position || task.position < position);
    // Another device may have corrected it. If the server is slow to say so, the correction will be asked about.
    const asking = this.api.earlier(position).then((tasks) => this.#learn(tasks));
    const patience = new Promise((resolve) =>
      this.#browser.later(() => resolve(null), this.failure ? 0 : BACK_PATIENCE_MS),
    );
    await (known().length ? Promise.race([asking.catch(() => {}), patience]) : asking);
    return known().sort((a, b) => b.position - a.position)[0];
  }

  /** The evaluator is back, or the connection is. */
  wake() {
    this.#stale = true;
    this.saveDrafts();
  }

  /** A draft has changed. It is sent within a few seconds, however long the typing goes on. */
  saveDraftsSoon() {
    if (this.#draftsTimed) return;
    this.#draftsTimed = true;
    this.#browser.later(() => {
      this.#draftsTimed = false;
      this.saveDrafts();
    }, DRAFT_MS);
  }

  saveDrafts() {
    this.#draftsDue = true;
    this.sync();
  }

  /** Another tab has written to localStorage. @param {string | null} key @param {string | null} value */
  storageChanged(key, value) {
    if (this.#copies.owns(key)) return;
    if (this.outbox.owns(key) && value) {
      const entry = JSON.parse(value);
      this.#pass(entry);
      this.onelsewhere(entry);
    } else if (this.outbox.owns(key)) this.sync();
    this.onchange();
  }

  /** Answers and drafts that the server lacks stay in the browser. Copies of what it has do not. */
  async signOut() {
    await this.drafts.send(this.api);
    await this.api.signOut();
    this.#left = true;
    this.#cancelTimer();
    for (const id of ["work", "sent"]) this.#copies.remove(id);
    this.drafts.follow([]);
  }

  /** Sending and refreshing take turns, so a list of open tasks is never older than an acknowledgement. */
  async sync() {
    if (this.#busy || this.#left) return;
    this.#busy = true;
    this.#cancelTimer();
    try {
      do await this.#exchange();
      while (this.unsaved || this.#stale || this.#draftsDue);
      [this.failure, this.#retries] = [null, 0];
      this.#cancelTimer = this.#browser.later(() => this.#poll(), POLL_MS);
    } catch (failure) {
      this.failure = failure;
      if (this.signedOut) this.#copies.remove("work");
      const delay = Math.min(LONGEST_RETRY_MS, 1000 * 2 ** this.#retries++);
      this.#cancelTimer = this.#browser.later(() => this.wake(), delay);
    }
    this.#busy = false;
    this.onchange();
  }

  async #exchange() {
    try {
      if (this.unsaved) {
        await this.outbox.flush(this.api, (entry, verdict) => this.#settle(entry, verdict));
        this.#keepWork();
      }
      if (this.#pollDue && !this.#stale) await this.#checkStanding();
      if (this.#stale || this.#passed.size >= (this.queue.length <= LOW ? 1 : REFRESH_EVERY)) await this.#refresh();
      if (this.#draftsDue) {
        this.#draftsDue = false;
        await this.drafts.send(this.api);
      }
    } catch (failure) {
      if (statusOf(failure) !== REWOUND) throw failure;
      this.outbox.sendAgain();
      this.#passWaiting();
      this.#stale = true;
    }
  }

  #poll() {
    // Asking for tasks renews a pool's lease, which a page left open with tasks in hand must not do.
    this.#stale ||= !this.queue.length && this.work.state !== "finished";
    this.#pollDue = true;
    this.saveDrafts();
  }

  async #checkStanding() {
    this.#pollDue = false;
    const { state, done } = await this.api.work({ last: this.outbox.lastSaved, count: 0 });
    this.#stale ||= done !== this.done || (state !== this.work.state && state !== "held");
  }

  async #refresh() {
    this.#stale = true;
    this.onchange();
    const waiting = this.outbox.all();
    const sent = [...this.#passed].filter((task) => !waiting.some((entry) => sameTask(entry.task, task)));
    this.work = await this.api.work({ last: this.outbox.lastSaved });
    this.#stale = this.#pollDue = false;
    for (const task of sent) this.#passed.delete(task);
    this.#passWaiting();
    if (!UNLISTED.includes(this.work.state)) this.drafts.follow(this.queue);
    this.#keepWork();
    this.onchange();
  }

  #keepWork() {
    if (!this.#left) this.#copies.put("work", { ...this.work, tasks: this.queue, done: this.done });
  }

  /** @param {Task} task */
  #isPassed(task) {
    for (const passed of this.#passed) if (sameTask(passed, task)) return true;
    return false;
  }

  /** @param {Entry} entry */
  #pass({ id, task, answers, abandon }) {
    for (const passed of this.#passed) if (sameTask(passed, task)) this.#passed.delete(passed);
    this.#passed.add({ ...task });
    const based_on = [...(task.based_on ?? []), id].slice(-LONGEST_HISTORY);
    if (task.content && !abandon) this.#answered.set(task.assignment, { ...task, answers, based_on });
  }

  #passWaiting() {
    for (const entry of this.outbox.waiting()) this.#pass(entry);
  }

  /** Takes the server's word on answered tasks, unless this tab knows of a later answer. @param {Task[]} tasks */
  #learn(tasks) {
    for (const task of tasks) {
      const known = this.#answered.get(task.assignment);
      const [counted] = task.based_on ?? [];
      if (!known || !sameTask(known, task) || !known.based_on?.includes(counted))
        this.#answered.set(task.assignment, task);
    }
    this.#passWaiting();
  }

  /** @param {Entry} entry @param {Verdict} verdict */
  #settle(entry, { status, reason = "", expected, task: current }) {
    const { id, task, answers } = entry;
    this.#stale ||= Boolean(entry.abandon); // the input's other screens are withdrawn with it
    if (expected && !entry.resent) this.lessons.put(task.assignment, { task, answers, expected });
    if (status === "saved") return;
    const corrected = this.outbox.all().some((next) => next.task.based_on?.includes(id));
    if (corrected) return;
    this.#answered.delete(task.assignment);
    this.#stale = true;
    if (current) this.returned.put(id, { ...entry, task: current, conflict: true });
    else if (status === "refused" && !entry.resent) this.returned.put(id, { ...entry, reason });
    else this.notices.put(id, { id, reason, lost: status !== "late" });
  }
}
