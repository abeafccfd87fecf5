// @ts-check
// Draws the tree that the server makes of a text in Markdown. It holds no addresses and no HTML.

import { el } from "./dom.js";

/** @import { Child, MarkdownChild } from "./forms.js" */

/** @param {MarkdownChild[]} children @param {import("./layout.js").Write} write @returns {Child[]} */
export function drawMarkdown(children, write) {
  return children.map((child) => {
    if (typeof child === "string") return child;
    if (Array.isArray(child)) {
      const stretch = el("span");
      write(stretch, { start: child[0], end: child[1] });
      return stretch;
    }
    const { tag, start } = child;
    const inside = drawMarkdown(child.children, write);
    if (tag === "table") return el("div", { class: "sheet", tabindex: 0 }, el(tag, {}, el("tbody", {}, inside)));
    return el(tag, { start, dir: (tag === "pre" || tag === "code") && "auto" }, inside);
  });
}
