// @ts-check
// Puts the error picker where it hides none of the text being marked, and moves the page as little as it can.

import { clamp } from "./dom.js";

const GAP = 6;
// Rather than move the page, a picker shrinks to this height and scrolls its list.
const LEAST_HEIGHT = 280;

/**
 * Whether the picker stands under the text or is docked to the window, how high it may be, and how far to scroll.
 * All are distances from the top of the window: the free part of it runs from `ceiling` to `floor`.
 * @param {{ ceiling: number, floor: number, top: number, bottom: number, textBottom: number, height: number }} _
 *   `top` and `bottom` are the selection's, and `height` is the picker's.
 * @param {boolean} docked
 */
export function plan({ ceiling, floor, top, bottom, textBottom, height }, docked) {
  const spare = Math.max(0, top - ceiling);
  const room = floor - textBottom - 2 * GAP;
  const least = Math.min(height, LEAST_HEIGHT);
  if (!docked && room + spare >= least) {
    const scroll = room >= least ? 0 : Math.min(spare, height - room);
    return { docked, scroll, height: room + scroll };
  }
  const sheet = Math.min(height, (floor - ceiling) * 0.55);
  // All of the text if that fits above the sheet, or else the selection and the line after it.
  const toClear = (/** @type {number} */ edge) => edge + GAP - (floor - sheet);
  const wanted = toClear(textBottom) <= spare ? toClear(textBottom) : toClear(bottom + 40);
  return { docked: true, scroll: clamp(wanted, 0, spare), height: sheet };
}

/** @param {Element} element @returns {Element} */
function scroller(element) {
  const parent = element.parentElement ?? /** @type {ShadowRoot} */ (element.getRootNode()).host;
  if (!parent) return document.documentElement;
  return /auto|scroll/.test(getComputedStyle(parent).overflowY) ? parent : scroller(parent);
}

/**
 * The position is kept on `root`, so the page stays still while one picker replaces another.
 * @param {HTMLElement} root @param {HTMLElement} picker
 * @param {Element[]} selected The words or the button that it is about.
 * @param {Element} text What it must leave uncovered.
 */
export function place(root, picker, selected, text) {
  const page = scroller(root);
  const px = (/** @type {Record<string, number>} */ lengths) => {
    for (const [name, length] of Object.entries(lengths)) root.style.setProperty(`--picker-${name}`, `${length}px`);
  };
  const onScreen = Boolean(root.closest(".screen"));
  const beside = onScreen && innerHeight <= 480 && innerWidth > innerHeight;
  const pinned = root.querySelector(".pinned");
  const sticks = pinned && getComputedStyle(pinned).position === "sticky";
  // A long input stands in a column of its own, and scrolls there.
  const column = sticks && root.classList.contains("input-beside") ? pinned : null;
  const stuck = sticks && !column ? pinned : null;
  const inColumn = Boolean(column?.contains(selected[0]));
  // Under a pinned source stand the outputs, which must stay in reach.
  const docked = onScreen && (innerWidth <= 640 || inColumn || Boolean(stuck?.contains(text)));
  const measure = () => {
    const [first, last] = [selected[0], selected[selected.length - 1]].map((one) => one.getBoundingClientRect());
    const header = Number.parseFloat(getComputedStyle(page).scrollPaddingTop) || 0;
    const ceiling = header + GAP + (stuck && !stuck.contains(text) ? stuck.clientHeight + GAP : 0);
    const textBottom = text.getBoundingClientRect().bottom;
    return {
      ceiling,
      floor: innerHeight,
      top: first.top,
      bottom: last.bottom,
      textBottom,
      height: picker.offsetHeight,
    };
  };
  root.closest(".screen")?.classList.toggle("picking-beside", beside);
  if (beside) {
    root.dataset.picker = "beside";
    const { ceiling, floor, top, textBottom } = measure();
    page.scrollBy(0, Math.min(top - ceiling, Math.max(0, textBottom + 2 * GAP - floor)));
    return;
  }
  root.dataset.picker = docked ? "docked" : "under";
  const frame = root.getBoundingClientRect();
  const [left, right] = onScreen ? [2 * GAP, page.clientWidth - 2 * GAP] : [frame.left, frame.right];
  const top = text.getBoundingClientRect().bottom - frame.top + GAP;
  px({ room: right - left, height: innerHeight, top });
  const width = picker.offsetWidth;
  const inFrame = clamp(selected[0].getBoundingClientRect().left - frame.left - 40, 0, frame.width - width);
  px({ left: width > frame.width ? (frame.width - width) / 2 : inFrame });
  if (!onScreen) return picker.scrollIntoView({ block: "nearest" });
  const planned = plan(measure(), docked);
  root.dataset.picker = planned.docked ? "docked" : "under";
  px({ height: planned.height });
  if (!inColumn) return page.scrollBy(0, planned.scroll);
  const { top: first, bottom, ceiling, floor } = measure();
  column?.scrollBy(0, clamp(bottom + 40 - (floor - planned.height), 0, Math.max(0, first - ceiling)));
}
