// @ts-check
// A text cut into inline elements, one for each word and for each gap, so that any range of it can be styled.
// A gesture touches only the pieces that it changes, which keeps a text of thousands of words quick.

import { el, fill } from "./dom.js";
import { firstAfter } from "./selection.js";

/** @import { Span } from "./forms.js" */
/** @import { Selection } from "./selection.js" */
/** @typedef {Span & { element: HTMLElement }} Stretch */
/** @typedef {Stretch & { token?: number }} Piece */
/** @typedef {{ clientX: number, clientY: number }} Point */

// Pieces are grouped, so that the search for the word nearest to a point can pass over most of them.
const GROUP = 60;

/** A point is nearest to a word on its own line. @param {DOMRect} box @param {Point} point */
const distance = (box, { clientX: x, clientY: y }) =>
  Math.max(box.left - x, x - box.right, 0) + 100 * Math.max(box.top - y, y - box.bottom, 0);

export class Pieces {
  /** In the text's order. @type {Piece[]} */
  #all = [];
  /** @type {HTMLElement[]} */
  #groups = [];
  /** @type {Map<Element, Piece>} */
  #byElement = new Map();
  #selection;

  /** @param {Stretch[]} stretches @param {Selection} selection */
  constructor(stretches, selection) {
    this.#selection = selection;
    const { tokens } = selection;
    for (const { element, start, end } of stretches.toSorted((a, b) => a.start - b.start)) {
      const pieces = [];
      for (let from = start, next = firstAfter(tokens, start); from < end; ) {
        const isWord = tokens[next]?.start === from;
        const to = Math.min(end, (isWord ? tokens[next].end : tokens[next]?.start) ?? end);
        pieces.push(this.#make(from, to, isWord ? next++ : undefined));
        from = to;
      }
      const groups = [];
      for (let first = 0; first < pieces.length; first += GROUP)
        groups.push(el("span", {}, ...pieces.slice(first, first + GROUP).map((piece) => piece.element)));
      fill(element, groups);
      for (const piece of pieces) this.#all.push(piece);
      this.#groups.push(...groups);
    }
  }

  /** Those that make up a range, after cutting any that it begins or ends inside. @param {Span} range */
  within({ start, end }) {
    for (const edge of start < end ? [start, end] : []) this.#cut(edge);
    return start < end ? this.#all.slice(firstAfter(this.#all, start), firstAfter(this.#all, end)) : [];
  }

  /** The word closest to a point: a fingertip need not land on it. @param {Point} point @param {(box: DOMRect) => boolean} allowed */
  nearest(point, allowed = () => true) {
    const groups = this.#groups.map((group) => ({ group, least: distance(group.getBoundingClientRect(), point) }));
    let best;
    let shortest = Infinity;
    for (const { group, least } of groups.sort((a, b) => a.least - b.least)) {
      if (least >= shortest) break;
      for (const element of group.children) {
        const token = this.#byElement.get(element)?.token;
        for (const box of token === undefined ? [] : element.getClientRects())
          if (distance(box, point) < shortest && allowed(box)) [best, shortest] = [token, distance(box, point)];
      }
    }
    return best;
  }

  /** @param {number} start @param {number} end @param {number} [token] @returns {Piece} */
  #make(start, end, token) {
    const element = document.createElement("span");
    element.textContent = this.#selection.letters({ start, end });
    if (token !== undefined) element.className = "word";
    const piece = { start, end, token, element };
    this.#byElement.set(element, piece);
    return piece;
  }

  /** @param {number} at */
  #cut(at) {
    const index = firstAfter(this.#all, at);
    const piece = this.#all[index];
    if (!piece || piece.start >= at) return;
    const halves = [this.#make(piece.start, at, piece.token), this.#make(at, piece.end, piece.token)];
    piece.element.replaceWith(...halves.map((half) => half.element));
    this.#all.splice(index, 1, ...halves);
  }
}
