// @ts-check
// A question that is answered in the evaluator's own words.

import { el, isBlank, isEnter, newId, withControl } from "./dom.js";
import { t } from "./words.js";

/**
 * Enter passes over an empty box, by calling `done`. Once there is text it starts a new line.
 * @param {{ text: string, required: boolean }} question
 * @param {{ value: string, most: number, changed(): void, done(): void, readOnly: boolean }} options
 */
export function textBox({ text, required }, { value, most, changed, done, readOnly }) {
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!isEnter(event) || withControl(event) || box.value) return;
    event.preventDefault();
    if (!required) done();
  }
  const limits = { maxlength: most, readonly: readOnly, "aria-required": required };
  const box = el("textarea", { id: newId(), rows: 2, dir: "auto", oninput: changed, onkeydown, ...limits }, value);
  const label = el("label", { for: box.id }, text, !required && [" ", el("bdi", { class: "muted" }, t("(optional)"))]);
  return {
    element: el("div", { class: "scale" }, el("p", { dir: "auto" }, label), box),
    value: () => (required && isBlank(box.value) ? null : box.value),
    focus: () => box.focus({ preventScroll: true }),
  };
}
