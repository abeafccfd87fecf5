// @ts-check
// A text in which words are selected by mouse, touch or keyboard, and in which marks are drawn.
// The boundaries are the server's. The pieces are plain inline spans, so right-to-left text keeps its order.

import { arrowStep, commandLetter, el, fill, isEnter, set, target, withControl } from "./dom.js";
import { passage } from "./passage.js";
import { draggable } from "./pointer.js";
import { overlaps, Selection } from "./selection.js";

/** @import { Passage, Span } from "./forms.js" */
/** @typedef {Span & { element: HTMLElement, token?: number }} Piece */
/** A level runs from 0, the mildest, to 2. @typedef {Span & { level: number }} Mark */

export class Selector {
  // While the selection is an error being changed, a drag out of it extends it.
  holdsError = false;
  /** @type {Piece[]} */
  #stretches = [];
  /** @type {Piece[]} */
  #pieces = [];
  #cuts = "";
  /** @type {Mark[]} */
  #marks = [];
  #selected;

  /**
   * `selected` is called once a selection is made.
   * @param {Passage} text
   * @param {{ label: string, selected(touch: boolean): void, readOnly: boolean }} options
   */
  constructor(text, { label, selected, readOnly }) {
    this.#selected = selected;
    this.element = passage(text, (element, { start, end }) => this.#stretches.push({ element, start, end }));
    this.selection = new Selection(text, this.#stretches);
    this.spoken = el("span", { class: "spoken", "aria-live": "polite" });
    if (!readOnly && this.selection.tokens.length) this.#listen(label);
    this.#paint();
  }

  get range() {
    return this.selection.range;
  }

  get words() {
    return this.range ? this.selection.words(this.range) : "";
  }

  // The elements that hold the selection.
  get pieces() {
    const { range } = this;
    return this.#pieces.filter((piece) => range && overlaps(piece, range)).map((piece) => piece.element);
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#marks = marks;
    this.#paint();
  }

  /** @param {Span | null} range */
  select(range) {
    this.selection.set(range);
    this.#paint();
  }

  /** @param {"start" | "end"} edge */
  narrow(edge) {
    this.selection.narrow(edge);
    this.#paint();
  }

  /** Obeys an arrow key, Home or End, and says whether it was one. @param {KeyboardEvent} event */
  steer(event) {
    const { cursor, tokens } = this.selection;
    const step = arrowStep(event, this.element);
    const line = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const jump = { Home: 0, End: tokens.length - 1 }[event.key];
    if (event.altKey || withControl(event) || (!step && !line && jump === undefined)) return false;
    const to = jump ?? (cursor === null ? 0 : line ? this.#acrossLine(cursor, line) : cursor + step);
    this.selection.move(to, event.shiftKey);
    this.#paint();
    this.spoken.textContent = this.words;
    return true;
  }

  /** @param {string} label */
  #listen(label) {
    this.element.classList.add("selectable");
    set(this.element, {
      tabindex: 0,
      role: "application",
      "aria-label": label,
      onkeydown: (event) => this.#key(event) && event.preventDefault(),
    });
    draggable(this.element, (event, how) => this.#press(event, how));
  }

  /** @param {MouseEvent} event @param {{ touch: boolean, again: boolean }} how */
  #press(event, { touch, again }) {
    if (target(event).matches(".sheet")) return; // that is a table's scroll bar
    // The click that follows a tap would land on the picker that the tap has just opened.
    if (touch)
      event.target?.addEventListener("touchend", (end) => end.cancelable && end.preventDefault(), { once: true });
    const { selection, range: before } = this;
    const pressed = this.#nearest(event) ?? 0;
    const inside = selection.has(pressed);
    // Shift, or a second tap, stretches the selection.
    const stretches = before && (touch ? !inside : event.shiftKey);
    const held = before && (stretches || (this.holdsError && inside)) ? before : null;
    const begin = () => {
      // The page may have moved since the first half of a double click, which has already chosen the word.
      if (again && before) return;
      if (!stretches) selection.start(pressed);
      else if (inside) selection.reach(pressed);
      else selection.grow(pressed, before);
    };
    if (!touch) begin();
    this.#paint();
    return {
      move: (/** @type {MouseEvent} */ moved) => {
        const token = this.#nearest(moved) ?? pressed;
        begin();
        if (held && !overlaps(selection.tokens[token], held)) selection.grow(token, held);
        else selection.reach(token);
        this.#paint();
      },
      end: (/** @type {MouseEvent} */ _, /** @type {boolean} */ moved) => {
        if (!moved) begin();
        this.#paint();
        this.#selected(touch);
      },
      precise: !touch && !again,
    };
  }

  /** Says whether the key was used, as any other is the browser's. @param {KeyboardEvent} event */
  #key(event) {
    const { selection } = this;
    if (this.steer(event)) {
      this.#pieceOf(selection.cursor)?.scrollIntoView({ block: "nearest" });
      return true;
    }
    if (commandLetter(event) === "a") {
      selection.start(0);
      selection.reach(selection.tokens.length - 1);
    } else if (withControl(event) || !(isEnter(event) || event.key === " ")) return false;
    if (!selection.range) selection.start(selection.cursor ?? 0);
    this.#paint();
    this.#selected(false);
    return true;
  }

  /** @param {number | null} token */
  #pieceOf(token) {
    return this.#pieces.find((piece) => piece.token === token)?.element;
  }

  /** @param {number} token @param {number} direction */
  #acrossLine(token, direction) {
    const box = this.#pieceOf(token)?.getBoundingClientRect();
    if (!box) return token;
    /** @param {DOMRect} other */
    const beyond = (other) => (direction > 0 ? other.top > box.bottom - 2 : other.bottom < box.top + 2);
    return this.#nearest({ clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 }, beyond) ?? token;
  }

  /**
   * The word closest to a point, on the closest line: a fingertip need not land on it.
   * @param {{ clientX: number, clientY: number }} point @param {(box: DOMRect) => boolean} allowed
   */
  #nearest({ clientX: x, clientY: y }, allowed = () => true) {
    let best;
    let least = Infinity;
    for (const { element, token } of this.#pieces) {
      for (const box of token === undefined ? [] : element.getClientRects()) {
        const distance = Math.max(box.left - x, x - box.right, 0) + 100 * Math.max(box.top - y, y - box.bottom, 0);
        if (distance < least && allowed(box)) [best, least] = [token, distance];
      }
    }
    return best;
  }

  #paint() {
    this.#cut();
    for (const piece of this.#pieces) {
      const levels = this.#marks.filter((mark) => overlaps(mark, piece)).map((mark) => mark.level);
      const classes = [
        piece.token !== undefined && "word",
        levels.length && `marked level-${Math.max(...levels)}`,
        levels.length > 1 && "overlapped",
        this.range && overlaps(this.range, piece) && "selected",
      ];
      piece.element.className = classes.filter(Boolean).join(" ");
    }
  }

  // The text is cut again only when a mark or the selection begins or ends inside a word.
  #cut() {
    const { tokens } = this.selection;
    const ranges = [...this.#stretches, ...tokens, ...this.#marks, this.range];
    const cuts = new Set(ranges.flatMap((range) => (range ? [range.start, range.end] : [])));
    const sorted = [...cuts].sort((a, b) => a - b).join();
    if (this.#cuts === sorted) return;
    this.#cuts = sorted;
    /** @type {number[]} */
    const tokenAt = [];
    for (const [index, { start, end }] of tokens.entries()) for (let at = start; at < end; at += 1) tokenAt[at] = index;
    this.#pieces = this.#stretches.flatMap(({ element, start, end }) => {
      const pieces = [];
      for (let from = start, to = start + 1; to <= end; to += 1) {
        if (!cuts.has(to)) continue;
        const span = document.createElement("span");
        span.textContent = this.selection.letters({ start: from, end: to });
        pieces.push({ start: from, end: to, token: tokenAt[from], element: span });
        from = to;
      }
      fill(element, ...pieces.map((piece) => piece.element));
      return pieces;
    });
  }
}
