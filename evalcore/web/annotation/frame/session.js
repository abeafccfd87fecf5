// An evaluator's work as this tab knows it, kept in step with the server. It draws nothing.

import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";

const LOW = 4; // a pool leases more once fewer than five tasks are open
const REFRESH_EVERY = 5;
const POLL_MS = 20_000;
const LONGEST_RETRY_MS = 15_000;

export class Session {
  onchange = () => {};
  failure = null;
  // Answered since the server last listed the open tasks.
  #passed = new Set();
  #answered = new Map();
  #stale = false;
  #busy = false;
  #retries = 0;
  #timer;

  constructor(api, work) {
    const owner = work.evaluator.key;
    this.api = api;
    this.work = work;
    this.outbox = new Outbox(owner);
    // A draft that holds its `task` is a correction or a refused answer, and comes before the open tasks.
    this.drafts = new Shelf(owner, "draft");
    this.notices = new Shelf(owner, "notice");
    this.lessons = new Shelf(owner, "lesson");
    this.#passWaiting();
    this.outbox.watch((entry) => {
      if (entry) this.#pass(entry);
      else this.sync({ refresh: this.queue.length <= LOW });
      this.onchange();
    });
    addEventListener("online", () => this.sync({ refresh: true }));
    document.addEventListener("visibilitychange", () => document.hidden || this.sync({ refresh: true }));
  }

  get queue() {
    return this.work.tasks.filter((task) => !this.#passed.has(task.assignment));
  }

  get done() {
    return this.work.done + this.work.tasks.filter((task) => task.content && this.#passed.has(task.assignment)).length;
  }

  get unsaved() {
    return this.outbox.all().length;
  }

  get refused() {
    return this.drafts.all().filter((draft) => draft.reason).length;
  }

  // Only the server can say that nothing is left, and only after it has everything.
  get settled() {
    return !this.unsaved && !this.#passed.size && !this.#stale;
  }

  get refreshing() {
    return this.#stale && !this.failure;
  }

  submit(entry) {
    this.outbox.add(entry);
    this.drafts.remove(entry.task.assignment);
    this.#pass(entry);
    setTimeout(() => this.sync());
  }

  // The last answered task before a position, with its answers; or, with no position, the last of all.
  async before(position) {
    const known = () => [...this.#answered.values()].filter((task) => !position || task.position < position);
    const last = () => known().sort((a, b) => b.position - a.position)[0];
    if (last()?.position !== position - 1 && !(this.failure && last())) {
      const unsent = new Set(this.outbox.waiting().map((entry) => entry.task.assignment));
      const tasks = await this.api.earlier(position).catch((failure) => (last() ? [] : Promise.reject(failure)));
      for (const task of tasks) if (!unsent.has(task.assignment)) this.#answered.set(task.assignment, task);
    }
    return last();
  }

  // Sending and refreshing take turns, so a list of open tasks is never older than an acknowledgement.
  async sync({ refresh = false } = {}) {
    this.#stale ||= refresh;
    if (this.#busy) return;
    this.#busy = true;
    clearTimeout(this.#timer);
    try {
      do {
        await this.outbox.flush(this.api, (entry, verdict) => this.#settle(entry, verdict));
        if (this.#wantsWork) await this.#refresh();
      } while (this.unsaved || this.#stale);
      [this.failure, this.#retries] = [null, 0];
      if (!this.queue.length && this.work.state !== "finished") this.#later(POLL_MS);
    } catch (failure) {
      this.failure = failure;
      this.#later(Math.min(LONGEST_RETRY_MS, 1000 * 2 ** this.#retries++));
    }
    this.#busy = false;
    this.onchange();
  }

  get #wantsWork() {
    return this.#stale || this.#passed.size >= (this.queue.length <= LOW ? 1 : REFRESH_EVERY);
  }

  async #refresh() {
    this.#stale = true;
    this.onchange();
    const sent = [...this.#passed];
    this.work = await this.api.work();
    this.#stale = false;
    for (const assignment of sent) this.#passed.delete(assignment);
    this.#passWaiting();
  }

  #later(delay) {
    this.#timer = setTimeout(() => this.sync({ refresh: true }), delay);
  }

  #pass({ task, answers, abandon }) {
    this.#passed.add(task.assignment);
    if (task.content && !abandon) this.#answered.set(task.assignment, { ...task, answers });
  }

  #passWaiting() {
    for (const entry of this.outbox.waiting()) this.#pass(entry);
  }

  #settle({ id, task, answers, note, abandon, seconds, madeAt }, { status, reason, expected }) {
    this.#stale ||= Boolean(abandon); // the input's other screens are withdrawn with it
    if (expected) this.lessons.put(task.assignment, { task, answers, expected });
    if (status === "saved") return;
    const corrected = this.outbox
      .waiting()
      .some((next) => next.task.assignment === task.assignment && next.madeAt > madeAt);
    if (corrected) return;
    this.#answered.delete(task.assignment);
    this.#stale = true;
    if (status === "late") this.notices.put(id, { id, reason });
    else this.drafts.put(task.assignment, { task, answers, note, seconds, reason });
  }
}
