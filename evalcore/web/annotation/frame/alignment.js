// @ts-check
// Which words several texts have in common. It draws nothing.

const MOST_CELLS = 25_000_000; // two texts of 5,000 words
// Long texts share many single words by chance, which would only speckle them.
const [LONG_WORDS, SHORTEST_RUN] = [100, 3];

/**
 * The index pairs of a longest common subsequence. Spaces never match, as they would chop up a rewritten phrase.
 * @param {string[]} a @param {string[]} b
 */
export function sharedWords(a, b, mostCells = MOST_CELLS) {
  if (a.length * b.length > mostCells) return [];
  const codes = new Map(a.map((word, index) => [word, word.trim() ? index : -1]));
  const [x, y] = [a.map((word) => codes.get(word) ?? -1), b.map((word) => codes.get(word) ?? -1)];
  /** @param {number} i @param {number} j */
  const same = (i, j) => x[i] === y[j] && x[i] >= 0;
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    const [row, below] = [longest[i], longest[i + 1]];
    for (let j = b.length - 1; j >= 0; j--) row[j] = same(i, j) ? below[j + 1] + 1 : Math.max(below[j], row[j + 1]);
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (same(i, j)) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}

/** For each text, the indices of the words that all the others have in the same order. @param {string[][]} texts */
export function commonWords([first, ...others]) {
  const matches = others.map((other) => new Map(sharedWords(first, other).map(([i, j]) => [i, j])));
  /** @type {number[][][]} Unbroken runs of common words, each word as its index in every text. */
  const runs = [];
  for (const index of first.keys()) {
    const places = [index, ...matches.map((match) => match.get(index) ?? -1)];
    if (places.includes(-1)) continue;
    const [run, last] = [runs.at(-1), runs.at(-1)?.at(-1)];
    if (run && last?.every((place, text) => place + 1 === places[text])) run.push(places);
    else runs.push([places]);
  }
  const kept = runs.filter((run) => first.length < LONG_WORDS || run.length >= SHORTEST_RUN).flat();
  return [first, ...others].map((_, text) => new Set(kept.map((places) => places[text])));
}
