// Draws structured input. Every cell is a range of the source text, which `write` puts into an element.

import { el } from "./dom.js";
import { t } from "./words.js";

export function drawLayout({ kind, captions = [], rows }, write) {
  const part = (tag, range, attributes) => write(el(tag, attributes), range);

  function cell(range) {
    const { header, highlight, colspan, rowspan } = range;
    if (!highlight) return part(header && range.start < range.end ? "th" : "td", range, { colspan, rowspan });
    const said = el("span", { class: "spoken" }, t("Highlighted:"));
    return el(header ? "th" : "td", { colspan, rowspan, class: "highlight" }, said, part("span", range));
  }

  const attribute = ([name, ...values]) =>
    el(
      "div",
      {},
      part("dt", name),
      values.map((value) => part("dd", value)),
    );
  const table = () =>
    el(
      "table",
      { class: kind },
      el(
        "tbody",
        {},
        rows.map((row) => el("tr", {}, row.map(cell))),
      ),
    );
  const sheet = () => el("div", { class: "sheet", tabindex: 0 }, table());
  return [
    captions.map((caption) => part("p", caption, { class: "caption" })),
    kind === "attributes" ? el("dl", {}, rows.map(attribute)) : sheet(),
  ];
}

// A large table scrolls in its own box, and opens at the first highlighted cell.
export function revealHighlight(root) {
  const cell = root.querySelector(".sheet .highlight");
  if (!cell) return;
  const sheet = cell.closest(".sheet");
  const [box, view] = [cell.getBoundingClientRect(), sheet.getBoundingClientRect()];
  sheet.scrollBy(
    box.right > view.right ? box.left - view.left : 0,
    box.bottom > view.bottom ? box.top - view.top - 40 : 0,
  );
}
