import assert from "node:assert/strict";
import { test } from "node:test";
import { plan } from "../../evalcore/web/annotation/frame/placing.js";
import { seeded } from "./support.js";

const LAPTOP = { ceiling: 60, floor: 760, top: 300, bottom: 325, textBottom: 430, height: 340 };

test("the page stays still if most of the picker fits under the text", () => {
  assert.deepEqual(plan(LAPTOP, false), { docked: false, scroll: 0, height: 318 });
});

test("a text too long to stand above the picker scrolls under a docked one", () => {
  const { docked, scroll } = plan({ ...LAPTOP, textBottom: 1500 }, false);
  assert.deepEqual([docked, scroll], [true, 0]);
});

test("the selection is never scrolled out of view or covered", () => {
  const random = seeded(4);
  for (let round = 0; round < 2000; round += 1) {
    const [ceiling, floor] = [40 + random(200), 600 + random(700)];
    const top = ceiling + random(floor - ceiling - 30);
    const sizes = {
      ceiling,
      floor,
      top,
      bottom: top + 30,
      textBottom: top + 30 + random(900),
      height: 100 + random(700),
    };
    const { docked, scroll, height } = plan(sizes, random(2) === 1);
    assert.ok(scroll >= 0 && top - scroll >= ceiling && height >= 100);
    assert.ok((docked ? sizes.bottom : sizes.textBottom) - scroll + height <= floor);
  }
});
