// A question with its slider or Likert choices. Both start unanswered, and the slider shows no number.

import { arrowStep, clamp, el, isEnter, newId, withControl } from "./dom.js";
import { t } from "./words.js";

export const scaleKeys = (question) => [
  question.choices.length ? ["1 … 9", t("Choose an answer")] : ["0 … 9, End", t("Jump along the slider")],
  ["← →", t("Adjust the answer")],
  ["Enter", t("Go on, or submit after the last answer")],
];

// `done` is called on Enter.
export function scale(question, { value = null, changed, done, readOnly }) {
  const id = newId();
  const set = (next) => {
    if (readOnly) return;
    value = next;
    control.show(value);
    changed();
  };
  const control = (question.choices.length ? likert : slider)(question, id, set, readOnly);
  const onkeydown = (event) => {
    if (withControl(event) || event.altKey) return;
    const next = control.keyed(event, value);
    if (isEnter(event)) done?.();
    else if (next === null) return;
    else set(next);
    event.preventDefault();
  };
  control.show(value);
  return {
    element: el("div", { class: "scale", onkeydown }, el("p", { id, dir: "auto" }, question.text), control.element),
    value: () => value,
    focus: () => control.focus(),
  };
}

const digit = (event) => (/^\d$/.test(event.key) ? Number(event.key) : null);

function slider({ low, high }, id, set, readOnly) {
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
      "aria-readonly": !!readOnly,
    },
    track,
  );
  const point = ({ clientX }) => {
    const { left, right, width } = track.getBoundingClientRect();
    const along = getComputedStyle(track).direction === "rtl" ? right - clientX : clientX - left;
    set(clamp(Math.round((100 * along) / width), 0, 100));
  };
  // A finger that lands here may be about to scroll the page, which must not answer the question.
  let from = null;
  handle.onpointerdown = (event) => {
    if (event.button) return;
    handle.setPointerCapture(event.pointerId);
    from = event.pointerType === "touch" ? event.clientX : Infinity;
    if (from === Infinity) point(event);
  };
  handle.onpointermove = (event) => {
    if (from === null || Math.abs(event.clientX - from) < 12) return;
    from = Infinity;
    point(event);
  };
  handle.onpointerup = (event) => from === null || point(event);
  handle.onlostpointercapture = () => (from = null);

  return {
    element: [handle, ends],
    focus: () => handle.focus({ preventScroll: true }),
    show(value) {
      handle.classList.toggle("answered", value !== null);
      handle.style.setProperty("--value", `${value ?? 0}%`);
      handle.ariaValueNow = value ?? 50;
      handle.ariaValueText = value === null ? t("Not answered") : null;
    },
    keyed(event, value) {
      const jump = digit(event) === null ? { Home: 0, End: 100 }[event.key] : 10 * digit(event);
      const step = arrowStep(event, track) || { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key];
      return jump ?? (step ? clamp((value ?? 50) + step * (event.shiftKey ? 5 : 1), 0, 100) : null);
    },
  };
}

function likert({ choices }, id, set, readOnly) {
  const radios = choices.map((_, index) =>
    el("input", { type: "radio", name: id, disabled: readOnly, onchange: () => set(index + 1) }),
  );
  const labels = choices.map((choice, index) => el("label", {}, radios[index], el("span", {}, choice)));
  return {
    element: el("div", { class: "likert", role: "radiogroup", "aria-labelledby": id }, labels),
    focus: () => (radios.find((radio) => radio.checked) ?? radios[0]).focus({ preventScroll: true }),
    show: (value) => {
      for (const [index, radio] of radios.entries()) radio.checked = index + 1 === value;
    },
    keyed(event) {
      const radio = radios[digit(event) - 1];
      radio?.focus();
      return radio ? digit(event) : null;
    },
  };
}
