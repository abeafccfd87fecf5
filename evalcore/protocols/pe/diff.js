// @ts-check
// The changes between two texts, word by word, for display only: the server counts the edits.

const MOST_CELLS = 4_000_000;

/** Runs of text that are "same", "removed" or "added", in reading order. @param {string} before @param {string} after */
export function changes(before, after) {
  const [a, b] = [pieces(before), pieces(after)];
  /** @type {[string, string | undefined][]} */
  const runs = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...sharedWords(a, b), [a.length, b.length]]) {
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

/**
 * The index pairs of a longest common subsequence. Spaces never match, as they would chop up a rewritten phrase.
 * @param {string[]} a @param {string[]} b
 */
function sharedWords(a, b) {
  if (a.length * b.length > MOST_CELLS) return [];
  /** @param {number} i @param {number} j */
  const same = (i, j) => a[i] === b[j] && a[i].trim();
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = same(i, j) ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (same(i, j)) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}
