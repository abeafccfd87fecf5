// Submissions wait here until the server has acknowledged each by its id. Sending one twice is harmless.

import { clamp } from "./dom.js";
import { Shelf } from "./shelf.js";
import { t } from "./words.js";

const BATCH = 20;
const DAY = 86_400;
const VERDICTS = ["saved", "late", "refused"];

// crypto.randomUUID needs HTTPS, which a team's own network may lack.
const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36).padStart(7, "0")).join("");

function submission({ id, task, answers, note, abandon, seconds, madeAt }) {
  return {
    id,
    assignment: task.assignment,
    answers: abandon ? [] : answers,
    note,
    abandon,
    seconds: clamp(seconds, 0, 7 * DAY),
    age: clamp((Date.now() - madeAt) / 1000, 0, 3650 * DAY),
  };
}

export class Outbox extends Shelf {
  constructor(owner) {
    super(owner, "outbox");
  }

  add(entry) {
    const id = randomId();
    this.put(id, { ...entry, id, madeAt: Date.now() });
  }

  waiting() {
    return this.all().sort((a, b) => a.madeAt - b.madeAt);
  }

  // Sends everything, oldest first, or throws. An entry leaves only after `settle` has dealt with its verdict.
  async flush(api, settle) {
    for (let size = BATCH, batch; (batch = this.waiting().slice(0, size)).length;) {
      const verdicts = await api.submit(batch.map(submission)).catch((failure) => {
        if (failure.status !== 413) throw failure;
        size = 1;
        const reason = t("This answer is too large to save.");
        return batch.length > 1 ? null : [{ id: batch[0].id, status: "refused", reason }];
      });
      for (const entry of verdicts ? batch : []) {
        const verdict = verdicts.find(({ id, status }) => id === entry.id && VERDICTS.includes(status));
        if (!verdict) throw new Error("The server did not acknowledge a submission.");
        if (this.get(entry.id)) settle(entry, verdict); // unless another tab already has
        this.remove(entry.id);
      }
    }
  }
}
