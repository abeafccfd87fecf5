// Marking errors in the outputs and their source, for MQM (with types) and ESA (without).

import { commandLetter, el, fill } from "./dom.js";
import { Errors, sameError } from "./errors.js";
import { inputs, judged, outputLabel } from "./passage.js";
import { level, picker } from "./picker.js";
import { errorRow } from "./row.js";
import { Selector } from "./selector.js";
import { t } from "./words.js";

export const markingKeys = (typed) => [
  ["Tab", t("Go to the next text or button")],
  ["← → ↑ ↓", t("Move between words; hold Shift to select more")],
  ["Enter", t("Mark the selected words")],
  ...(typed ? [["a … z, ↑ ↓", t("Find an error type")]] : []),
  ["1, 2 …", t("Set the severity")],
  ["[  ]", t("Drop the first or last letter")],
  ["Esc", t("Cancel")],
  ["Ctrl + Z", t("Undo")],
];

const NOWHERE = { start: 0, end: 0 };

export class Marking {
  #open = null;
  #selectors = [];
  #pressed = null;
  // The output last changed, beside which Undo stands.
  #last = 0;

  // `lists` holds each output's errors, or null. `redrawn` is called after every change to them.
  constructor(root, { content, types, severities, lists, suggested, changed, redrawn, readOnly }) {
    Object.assign(this, { root, types, severities, suggested, changed, readOnly });
    this.errors = new Errors(lists, () => {
      this.#draw();
      redrawn?.();
      changed();
    });
    const marksSource = content.source && types?.some((type) => type.side !== "output");
    this.source = marksSource ? this.#selector(content.source, t("Source"), null) : null;
    this.outputs = content.outputs.map((text, index) => this.#output(text, index, content.outputs.length));
    this.undo = el("button", { class: "quiet undo", onclick: () => this.#undo() }, t("Undo"));
    const given = inputs(content, this.source && [this.source.element, this.source.spoken]);
    root.classList.add("marking");
    root.append(given, ...this.outputs.map((output) => output.card));
    root.addEventListener("keydown", (event) => this.#key(event));
    root.addEventListener("click", (event) => this.#click(event), true);
    this.#draw();
  }

  get lists() {
    return this.errors.lists;
  }

  // Words that were selected and never given a severity would be lost without a word.
  problem() {
    if (this.#open) return t("Choose what kind of error this is, or cancel it.");
    const untyped = this.types && this.lists.some((list) => list?.some((error) => !error.type));
    return untyped ? t("A suggested error has no type. Choose one, or delete it.") : null;
  }

  focus(index = 0) {
    const { selector, card } = this.outputs[index];
    if (this.#open) this.#open.picker.focus();
    else (selector.tokens.length ? selector.element : card.querySelector("button"))?.focus({ preventScroll: true });
  }

  reach(index) {
    this.focus(index);
    this.outputs[index].card.scrollIntoView({ block: "nearest" });
  }

  declareClean(outputs, clean) {
    this.#close();
    this.#last = outputs[0] ?? this.#last;
    this.errors.declareClean(outputs, clean);
  }

  #selector(text, label, output) {
    const selected = (how) => this.#ask({ output, selector, how });
    const selector = new Selector(text, { label, selected, readOnly: this.readOnly });
    this.#selectors.push(selector);
    selector.element.addEventListener("blur", () => this.#open || selector.select(null));
    return selector;
  }

  #output(text, index, count) {
    const label = outputLabel(index, count);
    const selector = this.#selector(text, label, index);
    const list = el("ul", { class: "errors" });
    const canMiss = !this.readOnly && (this.types?.some((type) => type.omission) ?? true);
    const onclick = (event) => this.#ask({ output: index, how: event.pointerType, opener: event.currentTarget });
    const tools = el("div", { class: "tools" }, canMiss && el("button", { onclick }, t("Something is missing")));
    return { selector, list, tools, card: judged(label, text, selector.element, selector.spoken, list, tools) };
  }

  // Opens the picker for the selection in `selector`, or with none for something missing from `output`.
  #ask({ output, selector, how, opener = selector?.element, editing }) {
    // Having said that something is missing from a text, one may point at it in the source.
    output ??= this.#open?.missingFrom ?? (this.outputs.length > 1 ? null : 0);
    const missingFrom = selector ? (selector === this.source ? this.#open?.missingFrom : null) : output;
    this.#close(selector);
    this.#last = output ?? this.#last;
    const side = selector && selector === this.source ? "source" : "output";
    const fits = (type) => (selector ? [side, "either"].includes(type.side) : type.omission);
    const range = () => selector?.range ?? NOWHERE;
    const chooser = picker({
      types: this.types?.filter(fits),
      severities: this.severities,
      current: editing,
      among: output === null && this.outputs.map((one) => one.selector.element.textContent),
      words: () => selector?.words(range()),
      narrow: selector && ((edge) => selector.narrow(edge)),
      close: () => this.#finish(),
      pick: (kind, meant) => {
        const error = { side, ...range(), ...kind };
        this.#finish();
        this.errors.put(output === null ? meant : [output], error, editing);
      },
    });
    this.#open = { picker: chooser, opener, missingFrom };
    this.#place(chooser.element, selector?.tail ?? opener);
    chooser.focus(how);
  }

  // Below the selected line; on a phone the styles dock it to the bottom, and the line scrolls clear of it.
  #place(element, beside) {
    this.root.append(element);
    const [anchor, frame] = [beside.getBoundingClientRect(), this.root.getBoundingClientRect()];
    const whole = beside.closest(".text")?.getBoundingClientRect();
    const bottom = whole && whole.bottom - anchor.bottom < 120 ? whole.bottom : anchor.bottom;
    const left = Math.min(anchor.left - frame.left - 40, frame.width - element.offsetWidth);
    element.style.setProperty("--top", `${bottom - frame.top + 6}px`);
    element.style.setProperty("--left", `${Math.max(0, left)}px`);
    (getComputedStyle(element).position === "fixed" ? beside : element).scrollIntoView({ block: "nearest" });
    // In a short window, the selected words matter more than the end of the picker.
    const pinned = beside.closest(".judged") && this.root.querySelector(".screen .pinned");
    const covered = pinned && pinned.getBoundingClientRect().bottom + 12 - beside.getBoundingClientRect().top;
    if (covered > 0) this.root.closest(".screen").scrollBy(0, -covered);
  }

  #close(keep) {
    this.#open?.picker.element.remove();
    this.#open = null;
    for (const selector of this.#selectors) if (selector.range && selector !== keep) selector.select(null);
  }

  #finish() {
    const opener = this.#open?.opener;
    this.#close();
    opener?.focus({ preventScroll: true });
  }

  #undo() {
    this.#close();
    this.errors.undo();
    this.focus(this.#last);
  }

  // A double click's second half must not press whatever its first half brought under the pointer.
  #click(event) {
    const pressed = event.target.closest("button");
    if (event.detail > 1) return pressed === this.#pressed || event.stopPropagation();
    this.#pressed = pressed;
    if (!pressed && !event.target.closest(".picker, .selectable")) this.#close();
  }

  #key(event) {
    const typing = event.target.matches("input") && event.target.value;
    const selector = this.#selectors.find((one) => one.range);
    const command = !typing && commandLetter(event);
    if (event.key === "Escape") this.#finish();
    else if (command === "z" && this.errors.canUndo) this.#undo();
    else if (command === "c" && selector) navigator.clipboard?.writeText(selector.words(selector.range));
    else return;
    event.preventDefault();
  }

  #draw() {
    const marks = (errors, side) =>
      errors
        .filter((error) => error.side === side)
        .map((error) => ({ ...error, level: level(this.severities, error.severity) }));
    this.source?.mark(marks(this.lists.flat().filter(Boolean), "source"));
    this.outputs.forEach(({ selector, list }, index) => {
      const errors = this.lists[index] ?? [];
      selector.mark(marks(errors, "output"));
      fill(
        list,
        errors.map((error) => this.#row(error, index)),
      );
    });
    if (this.errors.canUndo) this.outputs[this.#last].tools.append(this.undo);
    else this.undo.remove();
  }

  #row(error, output) {
    const selector = error.side === "source" ? this.source : this.outputs[output].selector;
    const spanned = selector && error.start < error.end ? selector : undefined;
    const edit = (event) => {
      spanned?.select({ start: error.start, end: error.end });
      this.#ask({
        output,
        selector: spanned,
        how: event.pointerType,
        opener: this.outputs[output].selector.element,
        editing: error,
      });
    };
    const remove = () => {
      this.#close();
      this.#last = output;
      this.errors.remove(output, error);
      this.focus(output);
    };
    return errorRow(error, {
      level: level(this.severities, error.severity),
      typed: Boolean(this.types),
      words: spanned?.words(error),
      suggested: this.suggested?.[output]?.errors.some((other) => sameError(other, error)),
      actions: !this.readOnly && { edit, remove, changed: this.changed },
    });
  }
}
