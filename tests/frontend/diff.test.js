import assert from "node:assert/strict";
import { test } from "node:test";
import { changes } from "../../evalcore/protocols/pe/diff.js";
import { seeded } from "./support.js";

const joined = (runs, without) => runs.flatMap(({ kind, text }) => (kind === without ? [] : text)).join("");

test("a rewritten phrase is one removal and one addition", () => {
  const edits = changes("The old stone bridge fell.", "The new iron bridge fell.").filter(
    ({ kind }) => kind !== "same",
  );
  assert.deepEqual(edits, [
    { kind: "removed", text: "old stone" },
    { kind: "added", text: "new iron" },
  ]);
});

test("the changes always spell out both texts", () => {
  const random = seeded(1);
  const parts = ["a", "bridge", " ", " ", "\n", ".", "图书馆", "😀"];
  const text = () => Array.from({ length: random(12) }, () => parts[random(parts.length)]).join("");
  for (let round = 0; round < 300; round += 1) {
    const [before, after] = [text(), text()];
    const runs = changes(before, after);
    assert.deepEqual([joined(runs, "added"), joined(runs, "removed")], [before, after]);
  }
});
