// @ts-check
// Outputs that are judged against each other, with a switch that highlights where they differ.

import { commonWords } from "./alignment.js";
import { el, set } from "./dom.js";
import { t } from "./words.js";

/** @typedef {{ node: Text, start: number, word: string }} Word */

// The choice holds from one task to the next.
let highlighting = false;

/** @param {HTMLElement[]} cards */
export function compared(cards) {
  const button = el("button", {}, t("Highlight differences"));
  const box = el("div", { class: "compared" }, cards.length > 1 && el("div", { class: "actions" }, button), cards);
  let marked = false;
  /** @param {boolean} on */
  function show(on) {
    if (on && !marked) markDifferences(cards.map((card) => wordsIn(card.querySelector(".text") ?? card)));
    marked ||= on;
    highlighting = on;
    button.ariaPressed = `${on}`;
    box.classList.toggle("highlighting", on);
  }
  set(button, { onclick: () => show(!box.classList.contains("highlighting")) });
  show(highlighting);
  return box;
}

/** Words and punctuation as they are drawn, so that formatting alone is no difference. @param {Element} text */
function wordsIn(text) {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  /** @type {Word[]} */
  const words = [];
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    for (const { segment, index } of segmenter.segment(node.data))
      if (segment.trim()) words.push({ node, start: index, word: segment });
  }
  return words;
}

/** @param {Word[][]} texts */
function markDifferences(texts) {
  const common = commonWords(texts.map((words) => words.map(({ word }) => word.normalize())));
  for (const [text, words] of texts.entries()) {
    // From the end, as splitting a node leaves the offsets before the split as they were.
    for (let last = words.length - 1; last >= 0; last--) {
      if (common[text].has(last)) continue;
      const { node, start, word } = words[last];
      while (last > 0 && words[last - 1].node === node && !common[text].has(last - 1)) last--;
      node.splitText(start + word.length);
      node.after(el("mark", {}, node.splitText(words[last].start)));
    }
  }
}
