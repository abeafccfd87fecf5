import assert from "node:assert/strict";
import { test } from "node:test";
import { Selection } from "../../evalcore/web/annotation/frame/selection.js";
import { seeded } from "./support.js";

// Offsets count code points, as the server's do.
function spans(text, pattern) {
  const at = (index) => Array.from(text.slice(0, index)).length;
  return [...text.matchAll(pattern)].map((found) => [at(found.index), at(found.index + found[0].length)]);
}

function selectionIn(text, cells = /.+/gsu) {
  const passage = { text, tokens: spans(text, /[\p{L}\p{M}]+|\S/gu), clusters: spans(text, /\P{M}\p{M}+/gu) };
  const selection = new Selection(
    passage,
    spans(text, cells).map(([start, end]) => ({ start, end })),
  );
  return [selection, () => selection.words(selection.range)];
}

const SENTENCE = "The old harbour master closed";
const E2E = ["name[The Eagle], area[river side]", /\p{L}[\p{L} ]*/gu];

test("a drag selects the same words in either direction, and can come back", () => {
  const [selection, words] = selectionIn(SENTENCE);
  selection.start(3);
  selection.reach(1);
  assert.equal(words(), "old harbour master");
  selection.reach(4);
  assert.equal(words(), "master closed");
});

test("an error that is opened again is extended from its own words, not from the last click", () => {
  const [selection, words] = selectionIn(SENTENCE);
  selection.start(4);
  selection.set({ start: 5, end: 15 });
  selection.move(selection.cursor + 1, true);
  assert.equal(words(), "ld harbour master");
});

test("growing keeps all that was selected, on whichever side the new word lies", () => {
  const [selection, words] = selectionIn(SENTENCE);
  const error = { start: 4, end: 15 };
  selection.grow(0, error);
  assert.equal(words(), "The old harbour");
  selection.grow(4, error);
  assert.equal(words(), "old harbour master closed");
});

test("arrow keys stop at the ends, and Shift takes in the word that they left", () => {
  const [selection, words] = selectionIn(SENTENCE);
  selection.move(-1, false);
  assert.equal(words(), "The");
  selection.set(null);
  selection.move(1, true);
  assert.equal(words(), "The old");
  selection.move(99, false);
  assert.equal(words(), "closed");
});

test("narrowing drops whole characters and the space after them, and never the last one", () => {
  const [selection, words] = selectionIn("😀 किताब");
  selection.start(0);
  selection.reach(1);
  const after = ["start", "start", "end", "end", "start"].map((edge) => selection.narrow(edge) ?? words());
  assert.deepEqual(after, ["किताब", "ताब", "ता", "ता", "ता"]);
});

test("markup between cells is neither a word nor quoted", () => {
  const [selection, words] = selectionIn(...E2E);
  assert.deepEqual(
    selection.tokens.map((token) => selection.letters(token)),
    ["name", "The", "Eagle", "area", "river", "side"],
  );
  selection.start(2);
  selection.reach(4);
  assert.equal(words(), "Eagle area river");
});

test("whatever is done, the selection begins and ends in a word and shows no markup", () => {
  const random = seeded(2);
  const [selection, words] = selectionIn(...E2E);
  const token = () => random(selection.tokens.length);
  const gestures = [
    () => selection.start(token()),
    () => selection.reach(token()),
    () => selection.grow(token(), selection.range),
    () => selection.move(selection.cursor + random(3) - 1, random(2) === 1),
    ...Array(6).fill(() => selection.narrow(random(2) ? "start" : "end")),
  ];
  selection.start(0);
  for (let step = 0; step < 3000; step += 1) {
    gestures[random(gestures.length)]();
    assert.match(selection.letters(selection.range), /^\p{L}(.*\p{L})?$/u);
    assert.match(words(), /^\p{L}+( \p{L}+)*$/u);
  }
});
