// @ts-check
// Which words of a text are selected, and how each gesture changes that. It draws nothing.

import { clamp } from "./dom.js";

/** @import { Passage, Span } from "./forms.js" */

/** @type {(a: Span, b: Span) => boolean} */
export const overlaps = (a, b) => a.start < b.end && b.start < a.end;
/** @type {(outer: Span, inner: Span) => boolean} */
export const covers = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
/** @type {(a: Span, b: Span) => Span} */
const join = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

/** The index of the first span that ends after an offset. @param {Span[]} spans In order. @param {number} offset */
export function firstAfter(spans, offset) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The parts of `spans` that lie in `range`. @type {(spans: Span[], range: Span) => Span[]} */
const within = (spans, range) =>
  spans
    .slice(firstAfter(spans, range.start), firstAfter(spans, range.end) + 1)
    .filter((span) => overlaps(span, range))
    .map(({ start, end }) => ({ start: Math.max(start, range.start), end: Math.min(end, range.end) }));

export class Selection {
  /** @type {Span | null} */
  range = null;
  /** The token that the arrow keys move from. @type {number | null} */
  cursor = null;
  // The part of the selection that stays while its other end moves.
  #anchor = { start: 0, end: 0 };
  #letters;
  #clusters;
  #stretches;

  /** `stretches` are the parts of the text that are drawn. @param {Passage} passage @param {Span[]} stretches */
  constructor({ text, tokens = [], clusters = [] }, stretches) {
    this.#letters = Array.from(text);
    this.#clusters = clusters;
    this.#stretches = stretches.filter(({ start, end }) => start < end).sort((a, b) => a.start - b.start);
    const words = tokens.map(([start, end]) => ({ start, end }));
    // One word of the source may run across two cells.
    this.tokens = this.#stretches.flatMap((stretch) => within(words, stretch));
  }

  /** @param {Span} range */
  letters({ start, end }) {
    return this.#letters.slice(start, end).join("");
  }

  /** A range as it is read, without the markup between cells. @param {Span} range */
  words(range) {
    return within(this.#stretches, range)
      .map((part) => this.letters(part))
      .join(" ");
  }

  /** @param {Span | null} range */
  set(range) {
    this.range = range;
    const inside = range ? within(this.tokens, range) : [];
    if (!range || !inside.length) return;
    this.#anchor = inside[0];
    this.cursor = this.tokens.findLastIndex((token) => overlaps(token, range));
  }

  /** @param {number} token */
  has(token) {
    return this.range !== null && overlaps(this.tokens[token], this.range);
  }

  /** Selects one word. @param {number} token */
  start(token) {
    this.#anchor = this.tokens[token];
    this.reach(token);
  }

  /** Moves the free end of the selection to a word. @param {number} token */
  reach(token) {
    this.cursor = token;
    this.range = join(this.#anchor, this.tokens[token]);
  }

  /** Grows `range` to take in a word outside it. @param {number} token @param {Span} range */
  grow(token, range) {
    const inside = within(this.tokens, range);
    this.#anchor = (this.tokens[token].start < range.start ? inside.at(-1) : inside[0]) ?? range;
    this.reach(token);
  }

  /** An arrow key, which with Shift selects all that it passes. @param {number} token @param {boolean} extend */
  move(token, extend) {
    const to = clamp(token, 0, this.tokens.length - 1);
    if (!extend || !this.range) this.start(extend ? (this.cursor ?? to) : to);
    this.reach(to);
  }

  /** Drops one whole character, however many code points it has. @param {"start" | "end"} edge */
  narrow(edge) {
    if (!this.range) return;
    let { start, end } = this.range;
    if (edge === "start") start = this.#clusters.find(([first]) => first === start)?.[1] ?? start + 1;
    else end = this.#clusters.find(([, last]) => last === end)?.[0] ?? end - 1;
    // It must not be left beginning or ending in a space or in markup.
    const left = start < end ? within(this.tokens, { start, end }) : [];
    if (left.length) this.set(left.reduce(join));
  }
}
