// A text in which words are selected by mouse, touch or keyboard, and in which marks are drawn.
// The boundaries are the server's. The pieces are plain inline spans, so right-to-left text keeps its order.

import { arrowStep, clamp, commandLetter, el, fill, isEnter, withControl } from "./dom.js";
import { passage } from "./passage.js";

const overlaps = (a, b) => a.start < b.end && b.start < a.end;
const join = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

export class Selector {
  range = null;
  #stretches = [];
  #pieces = [];
  #cuts = null;
  #marks = [];
  #anchor = 0;
  #cursor = null;
  #press = null;

  // `selected(how)` is called once a selection is made, with "mouse", "touch", "pen" or "keyboard".
  constructor(text, { label, selected, readOnly }) {
    this.letters = Array.from(text.text);
    this.clusters = text.clusters;
    this.selected = selected;
    this.element = passage(text, (element, { start, end }) => {
      this.#stretches.push({ element, start, end });
      return element;
    });
    // Separators between cells are not drawn, and one word of the source may run across two cells.
    const words = text.tokens.map(([start, end]) => ({ start, end }));
    this.tokens = this.#stretches.flatMap((stretch) =>
      words
        .filter((word) => overlaps(word, stretch))
        .map((word) => ({ start: Math.max(word.start, stretch.start), end: Math.min(word.end, stretch.end) })),
    );
    this.spoken = el("span", { class: "spoken", "aria-live": "polite" });
    if (!readOnly && this.tokens.length) this.#listen(label);
    this.#paint();
  }

  words({ start, end }) {
    return this.letters.slice(start, end).join("");
  }

  // Each mark has `start`, `end` and a `level` from 0 (mildest) to 2.
  mark(marks) {
    this.#marks = marks;
    this.#paint();
  }

  select(range) {
    this.range = range;
    this.#paint();
  }

  // Drops one whole character, however many code points it has, from the "start" or the "end".
  narrow(edge) {
    let { start, end } = this.range;
    if (edge === "start") start = this.clusters.find(([first]) => first === start)?.[1] ?? start + 1;
    else end = this.clusters.find(([, last]) => last === end)?.[0] ?? end - 1;
    if (start < end) this.select({ start, end });
  }

  // The last selected piece, for placing things beside the selection.
  get tail() {
    return this.range && this.#pieces.findLast((piece) => overlaps(piece, this.range))?.element;
  }

  #listen(label) {
    const { element } = this;
    Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: label });
    element.classList.add("selectable");
    element.onkeydown = (event) => this.#key(event) && event.preventDefault();
    element.onpointerdown = (event) => this.#down(event);
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = (event) => this.#up(event);
    element.onpointercancel = () => (this.#press = null);
  }

  #down(event) {
    if (event.button || event.target.matches(".sheet")) return; // that is a table's scroll bar
    const touch = event.pointerType === "touch";
    // The click that follows a tap would land on the picker that the tap has just opened.
    if (touch)
      event.target.addEventListener("touchend", (end) => end.cancelable && end.preventDefault(), { once: true });
    const token = this.#nearest(event);
    // A second tap stretches the selection, as Shift does with a mouse.
    const extend = this.range && (touch ? !overlaps(this.tokens[token], this.range) : event.shiftKey);
    this.#press = { token, anchor: extend ? this.#anchor : token, x: touch ? event.clientX : Infinity };
    this.element.setPointerCapture(event.pointerId);
    if (!touch) this.#span(this.#press.anchor, token);
  }

  #move(event) {
    // A finger that has hardly moved sideways is tapping, or scrolling the page.
    if (!this.#press || Math.abs(event.clientX - this.#press.x) < 12) return;
    Object.assign(this.#press, { x: Infinity, token: this.#nearest(event) });
    this.#span(this.#press.anchor, this.#press.token);
  }

  #up(event) {
    if (!this.#press) return;
    this.#span(this.#press.anchor, this.#press.token);
    this.#press = null;
    this.selected(event.pointerType);
  }

  #key(event) {
    const last = this.tokens.length - 1;
    if (withControl(event)) return commandLetter(event) === "a" && this.#choose(0, last);
    if (isEnter(event) || event.key === " ") {
      const at = this.#cursor ?? 0;
      return this.#choose(this.range ? this.#anchor : at, at);
    }
    const step = arrowStep(event, this.element);
    const line = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const jump = { Home: 0, End: last }[event.key];
    if (event.altKey || (!step && !line && jump === undefined)) return false;
    const from = this.#cursor;
    const to = jump ?? (from === null ? 0 : line ? this.#acrossLine(line) : clamp(from + step, 0, last));
    this.#span(event.shiftKey ? (this.range ? this.#anchor : (from ?? to)) : to, to);
    this.#pieceOf(to).scrollIntoView({ block: "nearest" });
    this.spoken.textContent = this.words(this.range);
    return true;
  }

  #choose(anchor, cursor) {
    this.#span(anchor, cursor);
    this.selected("keyboard");
    return true;
  }

  #span(anchor, cursor) {
    [this.#anchor, this.#cursor] = [anchor, cursor];
    this.select(join(this.tokens[anchor], this.tokens[cursor]));
  }

  #pieceOf(token) {
    return this.#pieces.find((piece) => piece.token === token).element;
  }

  #acrossLine(direction) {
    const box = this.#pieceOf(this.#cursor).getBoundingClientRect();
    const beyond = (other) => (direction > 0 ? other.top > box.bottom - 2 : other.bottom < box.top + 2);
    return this.#nearest({ clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 }, beyond) ?? this.#cursor;
  }

  // The word closest to a point, on the closest line: a fingertip need not land on it.
  #nearest({ clientX: x, clientY: y }, allowed = () => true) {
    let [best, least] = [null, Infinity];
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
    const edges = (ranges) => new Set(ranges.flatMap((range) => (range ? [range.start, range.end] : [])));
    const cuts = edges([...this.#stretches, ...this.tokens, ...this.#marks, this.range]);
    const sorted = [...cuts].sort((a, b) => a - b);
    if (this.#cuts === sorted.join()) return;
    this.#cuts = sorted.join();
    const tokenAt = [];
    this.tokens.forEach(({ start, end }, index) => {
      for (let at = start; at < end; at += 1) tokenAt[at] = index;
    });
    this.#pieces = this.#stretches.flatMap(({ element, start, end }) => {
      const pieces = [];
      for (let from = start, to = start + 1; to <= end; to += 1) {
        if (!cuts.has(to)) continue;
        const span = document.createElement("span");
        span.textContent = this.words({ start: from, end: to });
        pieces.push({ start: from, end: to, token: tokenAt[from], element: span });
        from = to;
      }
      fill(
        element,
        pieces.map((piece) => piece.element),
      );
      return pieces;
    });
  }
}
