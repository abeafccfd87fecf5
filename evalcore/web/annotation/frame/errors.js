// @ts-check
// The errors of one screen, a list for each output, with undo. A list is null until its output has been judged.

import { covers } from "./selection.js";

/** @import { MarkedError } from "./forms.js" */
/**
 * An error keeps its `note` through every change, so Undo never takes back a reason that was typed since.
 * @typedef {MarkedError & { note: { reason: string, correction?: string } }} Entry
 * @typedef {(a: MarkedError, b: MarkedError) => boolean} Comparison
 */

/** @type {Comparison} */
const sameType = (a, b) => a.side === b.side && a.type === b.type;
/** @type {Comparison} */
const sameSpot = (a, b) => sameType(a, b) && a.start === b.start && a.end === b.end;
/** @type {Comparison} */
export const sameError = (a, b) => sameSpot(a, b) && a.severity === b.severity;

/** The earlier error that a new one restates: the same words again, or more words marked in the same way.
 * @param {Entry[]} list @param {MarkedError} error */
function restated(list, error) {
  const placed = list.filter((other) => other.start < other.end); // two things can be missing
  const grown = placed.filter(
    (other) => sameType(other, error) && other.severity === error.severity && covers(error, other),
  );
  return placed.find((other) => sameSpot(other, error)) ?? (grown.length === 1 ? grown[0] : undefined);
}

export class Errors {
  /** @type {(Entry[] | null)[][]} */
  #past = [];
  #onchange;

  /** @param {(MarkedError[] | null)[]} lists @param {() => void} onchange */
  constructor(lists, onchange) {
    /** @type {(Entry[] | null)[]} */
    this.lists = lists.map(
      (list) =>
        list?.map(({ reason = "", correction, ...error }) => ({
          ...error,
          note: { reason, ...(correction && { correction }) },
        })) ?? null,
    );
    this.#onchange = onchange;
  }

  // The lists as they are sent.
  get answers() {
    return this.lists.map((list) => list?.map(({ note, ...error }) => ({ ...error, ...note })) ?? null);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** @param {number[]} outputs @param {MarkedError} error @param {Entry} [replaced] */
  put(outputs, error, replaced) {
    this.#change(outputs, (list) => {
      const old = replaced ?? restated(list, error);
      if (!old) return [...list, { ...error, note: { reason: "" } }];
      // An error that is changed into the twin of another absorbs it, with its reason.
      const twin = list.find((other) => other !== old && error.start < error.end && sameSpot(other, error));
      const note =
        twin?.note.reason || twin?.note.correction
          ? { ...twin.note, ...old.note, reason: `${old.note.reason} ${twin.note.reason}`.trim() }
          : old.note;
      return list.filter((other) => other !== twin).map((other) => (other === old ? { ...error, note } : other));
    });
  }

  /** @param {number} output @param {Entry} error */
  remove(output, error) {
    this.#change([output], (list) => (list.length > 1 ? list.filter((other) => other !== error) : null));
  }

  /** @param {number[]} outputs @param {boolean} clean */
  declareClean(outputs, clean) {
    if (outputs.length) this.#change(outputs, () => (clean ? [] : null));
  }

  undo() {
    this.lists = this.#past.pop() ?? this.lists;
    this.#onchange();
  }

  /** @param {number[]} outputs @param {(list: Entry[]) => Entry[] | null} edit */
  #change(outputs, edit) {
    this.#past.push(this.lists);
    this.lists = this.lists.map((list, output) => (outputs.includes(output) ? edit(list ?? []) : list));
    this.#onchange();
  }
}
