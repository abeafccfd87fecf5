import assert from "node:assert/strict";
import { test } from "node:test";
import { digit, isBlank, isEnter } from "../../evalcore/web/annotation/frame/dom.js";
import { choiceNumbers, numberReader, sliderValue } from "../../evalcore/web/annotation/frame/typing.js";

// A dot is any other key.
function typed(keys, apartMs = 200) {
  const type = numberReader(sliderValue);
  return [...keys].map((key, index) => type(key === "." ? null : key, index * apartMs)).at(-1);
}

test("every score can be typed on a slider", () => {
  for (let score = 0; score <= 100; score += 1) assert.equal(typed(`${score}`.padStart(2, "0")), score);
  assert.equal(typed("7"), 70);
});

test("a pause, another key or a digit too many begins a new number", () => {
  assert.deepEqual([typed("72", 3000), typed("7.2"), typed("752"), typed("7525")], [20, 20, 20, 25]);
});

test("choices that are labelled with numbers are chosen by those", () => {
  assert.deepEqual(choiceNumbers(["0: Nonsense", "1", "10 (perfect)"]), ["0", "1", "10"]);
  for (const labels of [
    ["Bad", "Good"],
    ["1.5", "2.5"],
    ["0 errors", "Some"],
    ["100", "200"],
    ["3 a", "3 b"],
  ])
    assert.deepEqual(choiceNumbers(labels), ["1", "2"]);
});

test("digits are known on Persian and French keyboards", () => {
  const pressed = [
    ["۷", "Digit7"],
    ["7", "Numpad7"],
    ["è", "Digit7"],
    ["Home", "Numpad7"],
  ];
  assert.deepEqual(
    pressed.map(([key, code]) => digit({ key, code })),
    ["7", "7", null, null],
  );
});

test("the Enter that confirms an input method's word is no Enter, also as Safari sends it", () => {
  assert.ok(isEnter({ key: "Enter", keyCode: 13, isComposing: false }));
  assert.ok(!isEnter({ key: "Enter", keyCode: 13, isComposing: true }));
  assert.ok(!isEnter({ key: "Enter", keyCode: 229, isComposing: false }));
});

test("zero-width characters are blank", () => {
  assert.deepEqual(["", " \u200b\u200f\ufeff\n", "\u200b.", "😀"].map(isBlank), [true, true, false, false]);
});
