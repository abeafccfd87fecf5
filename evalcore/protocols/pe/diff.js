// The changes between two texts, word by word, for display only: the server counts the edits.

const MOST_CELLS = 4_000_000;

/** Runs of `{kind: "same" | "removed" | "added", text}`, in reading order. */
export function changes(before, after) {
  const [a, b] = [pieces(before), pieces(after)];
  const runs = [];
  const add = (kind, text) => {
    if (runs.at(-1)?.kind === kind) runs.at(-1).text += text;
    else if (text) runs.push({ kind, text });
  };
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...shared(a, b), [a.length, b.length]]) {
    add("removed", a.slice(i, nextI).join(""));
    add("added", b.slice(j, nextJ).join(""));
    add("same", a[nextI] ?? "");
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return runs;
}

function pieces(text) {
  return Array.from(new Intl.Segmenter(undefined, { granularity: "word" }).segment(text), (piece) => piece.segment);
}

/** The index pairs of a longest common subsequence. A lone space between two changes is no anchor. */
function shared(a, b) {
  if (a.length * b.length > MOST_CELLS) return [];
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  const worth = a.map((piece) => (piece.trim() ? 3 : 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + worth[i] : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  const touches = (one, next) => one && next && next[0] - one[0] === 1 && next[1] - one[1] === 1;
  return pairs.filter((pair, n) => a[pair[0]].trim() || touches(pairs[n - 1], pair) || touches(pair, pairs[n + 1]));
}
