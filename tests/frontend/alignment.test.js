import assert from "node:assert/strict";
import { test } from "node:test";
import { commonWords } from "../../evalcore/web/annotation/frame/alignment.js";

const differing = (...texts) => {
  const words = texts.map((text) => text.split(" "));
  return commonWords(words).map((common, text) => words[text].filter((_, index) => !common.has(index)).join(" "));
};

test("a word differs unless every text has it in that place", () => {
  assert.deepEqual(differing("the old bridge fell", "the new bridge fell", "the old bridge"), [
    "old fell",
    "new fell",
    "old",
  ]);
});

test("in long texts, a lone shared word does not break a difference", () => {
  const opening = Array.from({ length: 100 }, (_, index) => `w${index}`).join(" ");
  assert.deepEqual(differing(`${opening} a the b`, `${opening} c the d`), ["a the b", "c the d"]);
});
