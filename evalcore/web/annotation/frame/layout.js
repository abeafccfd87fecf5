// @ts-check
// Draws structured input. Every cell is a range of the source text, which `write` puts into an element.

import { el } from "./dom.js";
import { t } from "./words.js";

/** @import { Attributes, Cell, Layout, Span } from "./forms.js" */
/** @typedef {(element: HTMLElement, range: Span) => unknown} Write */

/** @param {Layout} layout @param {Write} write */
export function drawLayout({ kind, captions = [], rows }, write) {
  /** @param {keyof HTMLElementTagNameMap} tag @param {Span} range @param {Attributes} [attributes] */
  function part(tag, range, attributes) {
    const element = el(tag, attributes);
    write(element, range);
    return element;
  }

  /** @param {Cell} range */
  function cell(range) {
    const { header, highlight, colspan, rowspan } = range;
    if (!highlight) return part(header && range.start < range.end ? "th" : "td", range, { colspan, rowspan });
    const said = el("span", { class: "spoken" }, t("Highlighted:"));
    return el(header ? "th" : "td", { colspan, rowspan, class: "highlight" }, said, part("span", range));
  }

  /** @param {Cell[]} row */
  const attribute = ([name, ...values]) => el("div", {}, part("dt", name), ...values.map((one) => part("dd", one)));
  /** @param {Cell[]} row */
  const line = (row) => el("tr", {}, row.map(cell));
  const table = () => el("table", { class: kind }, el("tbody", {}, rows.map(line)));
  return [
    captions.map((caption) => part("p", caption, { class: "caption" })),
    kind === "attributes" ? el("dl", {}, rows.map(attribute)) : el("div", { class: "sheet", tabindex: 0 }, table()),
  ];
}

/** A large table scrolls in its own box, and opens at the first highlighted cell. @param {Element} root */
export function revealHighlight(root) {
  const cell = root.querySelector(".sheet .highlight");
  const sheet = cell?.closest(".sheet");
  if (!cell || !sheet) return;
  const [box, view] = [cell.getBoundingClientRect(), sheet.getBoundingClientRect()];
  sheet.scrollBy(
    box.right > view.right ? box.left - view.left : 0,
    box.bottom > view.bottom ? box.top - view.top - 40 : 0,
  );
}
