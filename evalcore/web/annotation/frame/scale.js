// @ts-check
// A question with its slider or Likert choices. Both start unanswered, and the slider shows no number.

import { arrowStep, clamp, digit, el, isEnter, newId, withControl } from "./dom.js";
import { draggable } from "./pointer.js";
import { choiceNumbers, numberReader, sliderValue } from "./typing.js";
import { t } from "./words.js";

/** @import { Child, Question, Shortcut } from "./forms.js" */
/**
 * @typedef {object} Control
 * @property {Child} element
 * @property {() => void} focus
 * @property {(value: number | null) => void} show
 * @property {(digits: string) => number | undefined} read The answer that a typed number stands for.
 * @property {(event: KeyboardEvent, value: number | null) => number | undefined} [step] The answer that another key gives.
 *
 * @typedef {(question: Question, id: string, set: (value: number) => void, readOnly: boolean) => Control} Maker
 */

/** @param {Question} question @returns {Shortcut[]} */
export function scaleKeys({ choices }) {
  const numbers = choiceNumbers(choices);
  return [
    choices.length
      ? [`${numbers[0]} … ${numbers.at(-1)}`, t("Choose an answer")]
      : ["00 … 100", t("Type a score. One digit is enough for a round one: 7 gives 70")],
    ["← →", t("Adjust the answer")],
    ["Enter", t("Go on, or submit after the last answer")],
  ];
}

/**
 * `done` is called on Enter.
 * @param {Question} question
 * @param {{ value?: number | null, changed(): void, done?(): void, readOnly?: boolean }} options
 */
export function scale(question, { value = null, changed, done, readOnly = false }) {
  const id = newId();
  /** @param {number} next */
  const set = (next) => {
    if (readOnly || next === value) return;
    value = next;
    control.show(value);
    changed();
  };
  const control = (question.choices.length ? likert : slider)(question, id, set, readOnly);
  const type = numberReader(control.read);
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    // A French keyboard needs Shift for its digits.
    if (withControl(event) || event.altKey || event.key === "Shift") return;
    const next = type(digit(event), event.timeStamp) ?? control.step?.(event, value);
    if (isEnter(event)) done?.();
    else if (next === undefined) return;
    else {
      set(next);
      control.focus();
    }
    event.preventDefault();
  };
  control.show(value);
  const asked = el("p", { id, dir: "auto" }, question.text);
  return {
    element: el("div", { class: "scale", onkeydown, onpointerdown: () => type(null) }, asked, control.element),
    value: () => value,
    focus: control.focus,
    /** Changes the answer on the form's behalf. @param {number | null} next */
    show(next) {
      value = next;
      control.show(value);
    },
  };
}

/** @type {Maker} */
const slider = ({ low, high }, id, set, readOnly) => {
  const quarters = [0, 25, 50, 75, 100].map((at) => el("i", { style: `inset-inline-start: ${at}%` }));
  const track = el("div", { class: "track" }, quarters, el("b"));
  const ends = el("div", { class: "ends", id: newId() }, el("span", {}, low), el("span", {}, high));
  const handle = el(
    "div",
    {
      class: "slider",
      role: "slider",
      tabindex: 0,
      "aria-labelledby": id,
      "aria-describedby": ends.id,
      "aria-readonly": readOnly,
    },
    track,
  );
  /** @param {MouseEvent} event */
  const point = ({ clientX }) => {
    const { left, right, width } = track.getBoundingClientRect();
    const along = getComputedStyle(track).direction === "rtl" ? right - clientX : clientX - left;
    set(clamp(Math.round((100 * along) / width), 0, 100));
  };
  draggable(handle, (event, { touch }) => {
    // A finger that lands here may be about to scroll the page, which must not answer the question.
    if (!touch) point(event);
    return { move: point, end: point, precise: !touch };
  });

  return {
    element: [handle, ends],
    focus: () => handle.focus({ preventScroll: true }),
    show(value) {
      handle.classList.toggle("answered", value !== null);
      handle.style.setProperty("--value", `${value ?? 0}%`);
      handle.ariaValueNow = `${value ?? 50}`;
      handle.ariaValueText = value === null ? t("Not answered") : null;
    },
    read: sliderValue,
    step(event, value) {
      const step = arrowStep(event, track) || { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key];
      return step ? clamp((value ?? 50) + step * (event.shiftKey ? 5 : 1), 0, 100) : { Home: 0, End: 100 }[event.key];
    },
  };
};

/** @type {Maker} */
const likert = ({ choices }, id, set, readOnly) => {
  const radios = choices.map((_, index) =>
    el("input", { type: "radio", name: id, disabled: readOnly, onchange: () => set(index + 1) }),
  );
  const labels = choices.map((choice, index) => el("label", {}, radios[index], el("span", {}, choice)));
  const numbers = choiceNumbers(choices);
  return {
    element: el("div", { class: "likert", role: "radiogroup", "aria-labelledby": id }, labels),
    focus: () => (radios.find((radio) => radio.checked) ?? radios[0]).focus({ preventScroll: true }),
    show(value) {
      for (const [index, radio] of radios.entries()) radio.checked = index + 1 === value;
    },
    read: (digits) => numbers.indexOf(digits) + 1 || undefined,
  };
};
