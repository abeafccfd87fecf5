// @ts-check
// Answers wait here until the server has acknowledged each by its id. Sending one twice is harmless.

import { statusOf, TOO_LARGE } from "./api.js";
import { clamp } from "./dom.js";
import { COPY, Shelf } from "./shelf.js";
import { t } from "./words.js";

/** @import { Api } from "./api.js" */
/** @import { Answer, Browser, Entry, Verdict } from "./work.js" */

const BATCH = 20;
const DAY = 86_400;
const VERDICTS = ["saved", "late", "refused", "conflict", "gone"];
// How much of what the server has acknowledged is remembered, in case it is restored from an older backup.
const MOST_SENT = 200;
const MOST_SENT_CHARACTERS = 500_000;

/** @param {Entry} entry */
function submission({ id, task, answers, note, abandon, seconds, madeAt }) {
  return {
    id,
    assignment: task.assignment,
    shown: task.shown,
    ticket: task.ticket,
    based_on: task.based_on ?? [],
    // A task that Evalcore 0.1 left here names neither its texts nor its revision, so the server is shown them.
    held: task.shown ? undefined : { kind: task.kind, content: task.content, answers: task.answers },
    answers: abandon ? [] : answers,
    note,
    abandon,
    seconds: clamp(seconds ?? 0, 0, 7 * DAY),
    // Only for the record of when the work was done. No clock decides which answer counts.
    age: clamp((Date.now() - madeAt) / 1000, 0, 3650 * DAY),
  };
}

/** @extends {Shelf<Entry>} */
export class Outbox extends Shelf {
  #randomId;
  /** @type {Shelf<Entry[]>} */
  #copies;

  /** @param {Browser} browser @param {string} owner */
  constructor(browser, owner) {
    super(browser, owner, "outbox");
    this.#randomId = browser.randomId;
    this.#copies = new Shelf(browser, owner, COPY);
  }

  /** @param {Answer} answer @returns {Entry} */
  add(answer) {
    const order = Math.max(0, this.waiting().at(-1)?.order ?? 0) + 1;
    const entry = { ...answer, id: this.#randomId(), order, madeAt: Date.now() };
    this.put(entry.id, entry);
    return entry;
  }

  /** Oldest first. Entries from Evalcore 0.1 have a time but no `order`. */
  waiting() {
    return this.all().sort((a, b) => (a.order ?? 0) - (b.order ?? 0) || a.madeAt - b.madeAt);
  }

  /** A server that lacks this submission has lost answers. */
  get lastSaved() {
    return this.#sent.at(-1)?.id;
  }

  /** Puts the answers that were acknowledged back in front of those that are waiting. */
  sendAgain() {
    const sent = this.#sent;
    const first = Math.min(0, this.waiting()[0]?.order ?? 0) - sent.length;
    for (const [index, entry] of sent.entries()) this.put(entry.id, { ...entry, order: first + index, resent: true });
    this.#copies.remove("sent");
  }

  /**
   * Sends everything, or throws. An entry leaves only after `settle` has dealt with its verdict.
   * @param {Api} api @param {(entry: Entry, verdict: Verdict) => void} settle
   */
  async flush(api, settle) {
    let size = BATCH;
    for (;;) {
      const batch = this.waiting().slice(0, size);
      if (!batch.length) return;
      /** @type {Verdict[]} */
      let verdicts;
      try {
        verdicts = await api.submit(batch.map(submission), this.lastSaved);
      } catch (failure) {
        if (statusOf(failure) !== TOO_LARGE) throw failure;
        size = 1;
        if (batch.length > 1) continue;
        verdicts = [{ id: batch[0].id, status: "refused", reason: t("This answer is too large to save.") }];
      }
      for (const entry of batch) {
        const verdict = verdicts.find(({ id, status }) => id === entry.id && VERDICTS.includes(status));
        if (!verdict) throw new Error("The server did not acknowledge a submission.");
        if (!this.get(entry.id)) continue; // another tab has dealt with it
        settle(entry, verdict);
        if (verdict.status === "saved") this.#remember(entry);
        this.remove(entry.id);
      }
    }
  }

  get #sent() {
    return this.#copies.get("sent") ?? [];
  }

  /** @param {Entry} entry */
  #remember(entry) {
    const { assignment, position, shown, ticket, based_on } = entry.task;
    const task = shown ? { assignment, position, shown, ticket, based_on } : entry.task;
    let sent = [...this.#sent, { ...entry, task, version: undefined }].slice(-MOST_SENT);
    while (JSON.stringify(sent).length > MOST_SENT_CHARACTERS) sent = sent.slice(Math.ceil(sent.length / 4));
    this.#copies.put("sent", sent);
  }
}
