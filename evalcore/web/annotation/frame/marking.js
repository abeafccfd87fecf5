// @ts-check
// Marking errors in the outputs and their source, for MQM (with types) and ESA (without).

import { commandLetter, el, fill, isComposing, set, target } from "./dom.js";
import { Errors, sameError } from "./errors.js";
import { inputs, judged, outputLabel } from "./passage.js";
import { level, picker } from "./picker.js";
import { place } from "./placing.js";
import { errorRow } from "./row.js";
import { overlaps } from "./selection.js";
import { Selector } from "./selector.js";
import { t } from "./words.js";

/** @import { Entry } from "./errors.js" */
/** @import { Answers, ErrorType, Kind, MarkedError, Passage, Severity, Shortcut, Texts } from "./forms.js" */
/**
 * What the picker is open for.
 * @typedef {object} Subject
 * @property {number} [output] Absent while the evaluator has yet to say which output is meant.
 * @property {Selector} [selector] Holds the selected words. Without it, something is missing.
 * @property {HTMLElement} opener Gets the focus back.
 * @property {Entry} [editing]
 * @property {boolean} [missing] It began with "Something is missing", so words in the source are about that output.
 *
 * @typedef {object} Options
 * @property {Texts} content
 * @property {ErrorType[]} [types]
 * @property {Severity[]} severities
 * @property {boolean} [corrections]
 * @property {(MarkedError[] | null)[]} lists Each output's errors, or null if it has not been judged.
 * @property {Answers<{ errors: MarkedError[] }> | null} [suggested]
 * @property {() => void} changed
 * @property {() => void} [redrawn] Called after every change to the lists.
 * @property {boolean} readOnly
 */

/** @param {boolean} typed @returns {Shortcut[]} */
export function markingKeys(typed) {
  /** @type {Shortcut[]} */
  const search = typed ? [["a … z, ↑ ↓", t("Find an error type")]] : [];
  return [
    ["Tab", t("Go to the next text or button")],
    ["← → ↑ ↓", t("Move between words; hold Shift to select more")],
    ["Enter", t("Mark the selected words")],
    ...search,
    ["1, 2 …", t("Set the severity")],
    ["[  ]", t("Drop the first or last letter")],
    ["Esc", t("Cancel")],
    ["Ctrl + Z", t("Undo")],
  ];
}

const NOWHERE = { start: 0, end: 0 };
/** @param {PointerEvent} event */
const byTouch = (event) => ["touch", "pen"].includes(event.pointerType);

/** `navigator.clipboard` is absent on plain http. @param {string} words */
function copy(words) {
  /** @param {ClipboardEvent} event */
  const give = (event) => {
    event.clipboardData?.setData("text/plain", words);
    event.preventDefault();
  };
  document.addEventListener("copy", give);
  document.execCommand("copy");
  document.removeEventListener("copy", give);
}

export class Marking {
  /** @type {(Subject & { picker: ReturnType<typeof picker> }) | null} */
  #open = null;
  /** @type {Selector[]} */
  #selectors = [];
  // The output last changed, beside which Undo stands.
  #last = 0;
  #undoButton = el("button", { class: "quiet undo", onclick: () => this.#undo() }, t("Undo"));
  #root;
  #options;
  #errors;
  #source;

  /** @param {HTMLElement} root @param {Options} options */
  constructor(root, options) {
    const { content, types, lists, changed, redrawn } = options;
    this.#root = root;
    this.#options = options;
    this.#errors = new Errors(lists, () => {
      this.#draw();
      redrawn?.();
      changed();
    });
    const marksSource = types?.some((type) => type.side !== "output");
    this.#source = content.source && marksSource ? this.#selector(content.source, t("Source")) : undefined;
    this.outputs = content.outputs.map((text, index) => this.#output(text, index, content.outputs.length));
    const given = inputs(content, this.#source && [this.#source.element, this.#source.spoken]);
    root.classList.add("marking");
    root.append(given, ...this.outputs.map((output) => output.card));
    set(root, {
      onkeydown: (event) => this.#key(event),
      onclick: (event) => event.composedPath().some(keepsPickerOpen) || this.#close(),
    });
    this.#draw();
  }

  get lists() {
    return this.#errors.answers;
  }

  // Words that were selected and never given a severity would be lost without a word.
  problem() {
    if (this.#open) return t("Choose what kind of error this is, or cancel it.");
    const untyped = this.#options.types && this.lists.some((list) => list?.some((error) => !error.type));
    return untyped ? t("A suggested error has no type. Choose one, or delete it.") : null;
  }

  focus(index = 0) {
    const { selector, card, empty } = this.outputs[index];
    if (this.#open) this.#open.picker.focus();
    else if (!empty) selector.element.focus({ preventScroll: true });
    else [...card.querySelectorAll("button")].find((button) => !button.hidden)?.focus({ preventScroll: true });
  }

  /** @param {number} index */
  reach(index) {
    this.focus(index);
    this.outputs[index].card.scrollIntoView({ block: "nearest" });
  }

  /** @param {number[]} outputs @param {boolean} clean */
  declareClean(outputs, clean) {
    this.#close();
    this.#last = outputs[0] ?? this.#last;
    this.#errors.declareClean(outputs, clean);
  }

  /** Marks an output that has no words to select. @param {number} output @param {Kind} kind */
  markEmpty(output, kind) {
    this.#close();
    this.#last = output;
    this.#errors.put([output], { side: "output", ...NOWHERE, ...kind });
    this.focus(output);
  }

  /** @param {Passage} text @param {string} label @param {number} [output] */
  #selector(text, label, output) {
    const selected = (/** @type {boolean} */ touch) => this.#ask(this.#subject(selector, output), touch);
    /** @type {Selector} */
    const selector = new Selector(text, { label, selected, readOnly: this.#options.readOnly });
    this.#selectors.push(selector);
    set(selector.element, { onblur: () => this.#open?.selector === selector || selector.select(null) });
    return selector;
  }

  /** @param {Passage} text @param {number} index @param {number} count */
  #output(text, index, count) {
    const { types, readOnly } = this.#options;
    const label = outputLabel(index, count);
    const selector = this.#selector(text, label, index);
    const empty = !selector.selection.tokens.length;
    const list = el("ul", { class: "errors" });
    const missing = el("button", {}, t("Something is missing"));
    set(missing, { onclick: (event) => this.#ask({ output: index, opener: missing, missing: true }, byTouch(event)) });
    const canMiss = !readOnly && (empty || (types?.some((type) => type.omission) ?? true));
    const tools = el("div", { class: "tools" }, canMiss && missing);
    const card = judged(label, text, selector.element, selector.spoken, list, tools);
    return { selector, empty, list, tools, missing, card };
  }

  /**
   * What a new selection is about: the error being changed if it touches that, and otherwise a new error.
   * @param {Selector} selector @param {number} [output] Absent for the source.
   * @returns {Subject}
   */
  #subject(selector, output) {
    const open = this.#open;
    const subject = { selector, opener: selector.element };
    const editing = open?.editing;
    const touches = open?.selector === selector && editing && selector.range && overlaps(editing, selector.range);
    if (open && (touches || (open.missing && output === undefined))) return { ...open, ...subject };
    return { ...subject, output: output ?? (this.outputs.length > 1 ? undefined : 0) };
  }

  /** @param {Subject} subject @param {boolean} touch */
  #ask(subject, touch) {
    const { output, selector, editing } = subject;
    const { types, severities, content } = this.#options;
    this.#close(selector);
    this.#last = output ?? this.#last;
    /** @type {MarkedError["side"]} */
    const side = selector && selector === this.#source ? "source" : "output";
    const empty = output !== undefined && this.outputs[output].empty;
    const chooser = picker({
      types: types?.filter((type) =>
        selector ? [side, "either"].includes(type.side) : empty ? type.for_empty : type.omission,
      ),
      severities,
      current: editing,
      among: output === undefined ? content.outputs.map((one) => one.text) : undefined,
      selector,
      close: () => this.#finish(),
      pick: (kind, meant) => {
        const error = { side, ...(selector?.range ?? NOWHERE), ...kind };
        this.#errors.put(output === undefined ? meant : [output], error, editing);
        this.#finish();
      },
    });
    if (selector) selector.holdsError = Boolean(editing);
    this.#open = { ...subject, picker: chooser };
    this.#root.append(chooser.element);
    this.#root.classList.add("picking");
    this.#place();
    addEventListener("resize", this.#place);
    chooser.focus(touch);
  }

  #place = () => {
    if (!this.#open || !this.#root.isConnected) return removeEventListener("resize", this.#place);
    const { picker, selector, opener } = this.#open;
    // Someone who marks the source is comparing it with the output, so that stays in view too.
    const lowest = selector === this.#source && this.outputs.length === 1 ? this.outputs[0].selector : selector;
    const pieces = selector?.pieces ?? [];
    place(this.#root, picker.element, pieces.length ? pieces : [opener], (selector && lowest?.element) ?? opener);
  };

  /** @param {Selector} [keep] */
  #close(keep) {
    this.#open?.picker.element.remove();
    this.#root.classList.remove("picking");
    this.#root.closest(".screen")?.classList.remove("picking-beside");
    this.#open = null;
    for (const selector of this.#selectors) {
      selector.holdsError = false;
      if (selector.range && selector !== keep) selector.select(null);
    }
  }

  #finish() {
    const opener = this.#open?.opener;
    if (!opener) return this.#close();
    this.#close();
    if (opener.isConnected && !opener.hidden) opener.focus({ preventScroll: true });
    else this.focus(this.#last);
  }

  #undo() {
    this.#close();
    this.#errors.undo();
    this.focus(this.#last);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const field = target(event);
    // A reason, or a search, has its own undo and its own selection.
    const typing =
      field instanceof HTMLInputElement && field.type === "text" && (field.value || field.closest(".errors"));
    const selector = this.#selectors.find((one) => one.range);
    const command = !typing && commandLetter(event);
    if (event.key === "Escape" && !isComposing(event)) this.#finish();
    else if (command === "z" && this.#errors.canUndo) this.#undo();
    else if (command === "c" && selector) copy(selector.words);
    else return;
    event.preventDefault();
  }

  #draw() {
    const { lists, canUndo } = this.#errors;
    /** @param {Entry[]} errors @param {string} side */
    const marks = (errors, side) =>
      errors
        .filter((error) => error.side === side)
        .map((error) => ({ ...error, level: level(this.#options.severities, error.severity) }));
    const all = lists.flatMap((list) => list ?? []);
    this.#source?.mark(marks(all, "source"));
    for (const [index, { selector, list }] of this.outputs.entries()) {
      const errors = lists[index] ?? [];
      selector.mark(marks(errors, "output"));
      fill(list, ...errors.map((error) => this.#row(error, index)));
    }
    if (canUndo) this.outputs[this.#last].tools.append(this.#undoButton);
    else this.#undoButton.remove();
  }

  /** @param {Entry} error @param {number} output */
  #row(error, output) {
    const { severities, types, suggested, readOnly, changed } = this.#options;
    const holder = error.side === "source" ? this.#source : this.outputs[output].selector;
    const selector = error.start < error.end ? holder : undefined;
    /** @param {PointerEvent} event */
    const edit = (event) => {
      selector?.select({ start: error.start, end: error.end });
      const opener = selector?.element ?? /** @type {HTMLElement} */ (event.currentTarget);
      this.#ask({ output, selector, opener, editing: error, missing: !selector }, byTouch(event));
    };
    const remove = () => {
      this.#close();
      this.#last = output;
      this.#errors.remove(output, error);
      this.focus(output);
    };
    return errorRow(error, {
      level: level(severities, error.severity),
      typed: Boolean(types),
      corrections: this.#options.corrections,
      words: selector?.selection.words(error),
      suggested: suggested?.[output]?.errors?.some((other) => sameError(other, error)),
      actions: readOnly ? undefined : { edit, remove, changed },
    });
  }
}

/** @param {EventTarget} clicked */
const keepsPickerOpen = (clicked) => clicked instanceof Element && clicked.matches("button, .picker, .selectable");
