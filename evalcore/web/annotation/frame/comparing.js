// @ts-check
// Outputs that are judged against each other, side by side where there is room.

import { el } from "./dom.js";

/** @param {HTMLElement[]} cards */
export function compared(cards) {
  return el("div", { class: "compared", style: `--across: ${across(cards.length)}` }, cards);
}

/** How many texts stand in a row: four make a square. @param {number} count */
export const across = (count) => (count === 4 ? 2 : Math.min(count, 3));
