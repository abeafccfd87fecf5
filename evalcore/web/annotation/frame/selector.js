// @ts-check
// A text in which words are selected by mouse, touch or keyboard, and in which marks are drawn.
// The boundaries are the server's. The pieces are plain inline spans, so right-to-left text keeps its order.

import { arrowStep, commandLetter, el, isEnter, set, target, withControl } from "./dom.js";
import { passage } from "./passage.js";
import { Pieces } from "./pieces.js";
import { draggable } from "./pointer.js";
import { overlaps, Selection } from "./selection.js";

/** @import { Passage, Span } from "./forms.js" */
/** @import { Piece, Stretch } from "./pieces.js" */
/** A level runs from 0, the mildest, to 2. @typedef {Span & { level: number }} Mark */

export class Selector {
  // While the selection is an error being changed, a drag out of it extends it.
  holdsError = false;
  #pieces;
  /** Those that are marked or selected. @type {Piece[]} */
  #painted = [];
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
    /** @type {Stretch[]} */
    const stretches = [];
    this.element = passage(text, (element, { start, end }) => stretches.push({ element, start, end }));
    this.selection = new Selection(text, stretches);
    this.#pieces = new Pieces(stretches, this.selection);
    this.spoken = el("span", { class: "spoken", "aria-live": "polite" });
    if (!readOnly && this.selection.tokens.length) this.#listen(label);
  }

  get range() {
    return this.selection.range;
  }

  get words() {
    return this.range ? this.selection.words(this.range) : "";
  }

  // The elements that hold the selection.
  get pieces() {
    return this.range ? this.#pieces.within(this.range).map((piece) => piece.element) : [];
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
    const pressed = this.#pieces.nearest(event) ?? 0;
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
        const token = this.#pieces.nearest(moved) ?? pressed;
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
    return token === null ? undefined : this.#pieces.within(this.selection.tokens[token])[0].element;
  }

  /** @param {number} token @param {number} direction */
  #acrossLine(token, direction) {
    const box = this.#pieceOf(token)?.getBoundingClientRect();
    if (!box) return token;
    /** @param {DOMRect} other */
    const beyond = (other) => (direction > 0 ? other.top > box.bottom - 2 : other.bottom < box.top + 2);
    return this.#pieces.nearest({ clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 }, beyond) ?? token;
  }

  #paint() {
    const ranges = this.range ? [...this.#marks, this.range] : this.#marks;
    // One range may cut a piece of another, so all the cuts come first.
    for (const range of ranges) this.#pieces.within(range);
    /** The levels of the marks on each piece. @type {Map<Piece, number[]>} */
    const found = new Map(this.#painted.map((piece) => [piece, []]));
    for (const piece of this.range ? this.#pieces.within(this.range) : []) found.set(piece, []);
    for (const mark of this.#marks)
      for (const piece of this.#pieces.within(mark)) found.set(piece, [...(found.get(piece) ?? []), mark.level]);
    this.#painted = [];
    for (const [piece, levels] of found) {
      const selected = this.range && overlaps(this.range, piece);
      const classes = [
        piece.token !== undefined && "word",
        levels.length && `marked level-${Math.max(...levels)}`,
        levels.length > 1 && "overlapped",
        selected && "selected",
      ];
      const className = classes.filter(Boolean).join(" ");
      if (piece.element.className !== className) piece.element.className = className;
      if (selected || levels.length) this.#painted.push(piece);
    }
  }
}
