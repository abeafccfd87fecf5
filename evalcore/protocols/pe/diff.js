// @ts-check
// The changes between two texts, word by word, for display only: the server counts the edits.

import { sharedWords } from "../../web/annotation/frame/alignment.js";

const MOST_CELLS = 4_000_000; // they are compared again at every key

/** Runs of text that are "same", "removed" or "added", in reading order. @param {string} before @param {string} after */
export function changes(before, after) {
  const [a, b] = [pieces(before), pieces(after)];
  /** @type {[string, string | undefined][]} */
  const runs = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...sharedWords(a, b, MOST_CELLS), [a.length, b.length]]) {
    const [removed, added] = [a.slice(i, nextI), b.slice(j, nextJ)];
    /** @param {number} end */
    const sharedSpace = (end) => removed.length && removed.at(end) === added.at(end);
    const leading = sharedSpace(0) ? removed.shift() && added.shift() : "";
    const trailing = sharedSpace(-1) ? removed.pop() && added.pop() : "";
    runs.push(
      ["same", leading],
      ["removed", removed.join("")],
      ["added", added.join("")],
      ["same", trailing + (a[nextI] ?? "")],
    );
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return runs.flatMap(([kind, text]) => (text ? { kind, text } : []));
}

/** @param {string} text */
const pieces = (text) =>
  Array.from(new Intl.Segmenter(undefined, { granularity: "word" }).segment(text), (piece) => piece.segment);
