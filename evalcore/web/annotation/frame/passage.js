// @ts-check
// Texts, and the labelled boxes that hold them.

import { el, fill, isBlank } from "./dom.js";
import { drawLayout } from "./layout.js";
import { drawMarkdown } from "./markdown.js";
import { t } from "./words.js";

/** @import { Child, Passage, Texts } from "./forms.js" */

/**
 * `write` fills each stretch. Offsets count code points, as the server's do.
 * @param {Passage} shown @param {import("./layout.js").Write} [write]
 */
export function passage({ text, lang, dir, layout }, write) {
  const letters = Array.from(text);
  write ??= (element, { start, end }) => fill(element, letters.slice(start, end).join(""));
  const kind = layout?.kind === "markdown" ? "text markdown" : layout ? "data" : "text";
  const element = el("div", { class: kind, lang, dir, translate: "no" });
  if (layout?.kind === "markdown") fill(element, drawMarkdown(layout.children, write));
  else if (layout) fill(element, drawLayout(layout, write));
  else write(element, { start: 0, end: letters.length });
  return element;
}

/** @param {string} label @param {Child[]} children */
export const card = (label, ...children) =>
  el("div", { class: "card", role: "group", "aria-label": label }, el("h2", {}, label), children);

/** @param {string} label @param {Passage} text @param {Child[]} children */
export function judged(label, text, ...children) {
  const box = card(label, isBlank(text.text) && el("p", { class: "muted" }, t("This text is empty.")), children);
  box.classList.add("judged");
  return box;
}

/**
 * With several outputs, what they are judged against stays in view.
 * @param {Partial<Texts>} texts @param {Child} [selectableSource]
 */
export function inputs({ source, reference, outputs = [] }, selectableSource) {
  const pinned = outputs.length > 1;
  return el(
    "div",
    { class: pinned ? "inputs pinned" : "inputs", tabindex: pinned && !selectableSource && 0 },
    source && card(source.is_data ? t("Data") : t("Source"), selectableSource ?? passage(source)),
    reference && card(t("Reference"), passage(reference)),
  );
}

/** @param {number} index @param {number} count */
export const outputLabel = (index, count) => (count > 1 ? t("Text {n}", { n: index + 1 }) : t("Text to judge"));
