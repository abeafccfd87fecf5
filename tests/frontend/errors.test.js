import assert from "node:assert/strict";
import { test } from "node:test";
import { Errors } from "../../evalcore/web/annotation/frame/errors.js";
import { seeded } from "./support.js";

const error = (start, end, severity = "Minor", type = "Grammar") => ({ side: "output", start, end, severity, type });

function marked(...list) {
  const errors = new Errors([null, null], () => {});
  for (const one of list) errors.put([0], one);
  return errors;
}

const summary = (errors) => errors.answers[0].map(({ start, end, severity, reason }) => [start, end, severity, reason]);

test("undo leaves a reason that was typed since", () => {
  const errors = marked(error(0, 3), error(4, 7));
  errors.put([0], error(0, 3, "Major"), errors.lists[0][0]);
  errors.lists[0][0].note.reason = "wrong tense";
  errors.undo();
  errors.undo();
  assert.deepEqual(summary(errors), [[0, 3, "Minor", "wrong tense"]]);
});

test("undo brings a deleted error back with its reason", () => {
  const errors = new Errors([[{ ...error(0, 3), reason: "why" }]], () => {});
  errors.remove(0, errors.lists[0][0]);
  assert.deepEqual(errors.answers, [null]);
  errors.undo();
  assert.deepEqual(summary(errors), [[0, 3, "Minor", "why"]]);
});

test("marking the same words again, or more words in the same way, changes the error", () => {
  assert.deepEqual(summary(marked(error(4, 7), error(4, 7, "Major"))), [[4, 7, "Major", ""]]);
  assert.deepEqual(summary(marked(error(4, 7), error(4, 15))), [[4, 15, "Minor", ""]]);
});

test("other errors may overlap, and two things can be missing", () => {
  const others = [error(4, 15, "Major"), error(4, 15, "Minor", "Spelling"), error(5, 15), error(5, 6)];
  for (const other of others) assert.equal(marked(error(4, 7), other).lists[0].length, 2);
  assert.equal(marked(error(0, 3), error(4, 7), error(0, 7)).lists[0].length, 3);
  assert.equal(marked(error(0, 0), error(0, 0), error(0, 3)).lists[0].length, 3);
});

test("an error changed into the twin of another keeps both reasons", () => {
  const errors = marked(error(0, 3), error(4, 7));
  [errors.lists[0][0].note.reason, errors.lists[0][1].note.reason] = ["one", "two"];
  errors.put([0], error(4, 7), errors.lists[0][0]);
  assert.deepEqual(summary(errors), [[4, 7, "Minor", "one two"]]);
});

test("an error given to two outputs has a reason of its own in each", () => {
  const errors = marked();
  errors.put([0, 1], error(0, 3));
  errors.lists[0][0].note.reason = "only here";
  assert.equal(errors.answers[1][0].reason, "");
});

test("undo retraces any sequence of changes", () => {
  const random = seeded(3);
  const errors = marked();
  const states = [];
  for (let step = 0; step < 300; step += 1) {
    states.push(errors.answers);
    const [output, start] = [random(2), random(4)];
    const old = errors.lists[output]?.[random(3)];
    if (old && random(2)) errors.remove(output, old);
    else errors.put([output], error(start, start + random(3), random(2) ? "Minor" : "Major"), old);
  }
  while (errors.canUndo) {
    errors.undo();
    assert.deepEqual(errors.answers, states.pop());
  }
  assert.equal(states.length, 0);
});
