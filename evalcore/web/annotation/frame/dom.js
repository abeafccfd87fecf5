// @ts-check
// Builds elements, and reads keys. A string is always text, never markup.

/** @import { Attributes, Child } from "./forms.js" */

/** @param {unknown} value */
const present = (value) => value !== null && value !== undefined && value !== false;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), tag === "button" ? { type: "button", ...attributes } : attributes);
  return fill(element, ...children);
}

/**
 * Sets attributes and adds listeners. Use it rather than `element.onkeydown = …`, which cancels the event
 * whenever the handler happens to return false.
 * @template {Element} E @param {E} element @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, `${value}`);
    else if (present(value)) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  return element;
}

/** @type {(child: Child) => (Node | string)[]} */
const flatten = (child) => (Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : []);

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...flatten(children));
  return element;
}

/** The element that an event happened on. @param {Event} event */
export const target = (event) => /** @type {HTMLElement} */ (event.target);

let made = 0;
export const newId = () => `evalcore-${++made}`;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Whether a text shows nothing. `trim` would leave zero-width characters. @param {string} text */
export const isBlank = (text) => /^[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]*$/u.test(text);

/**
 * +1 for the arrow key that points along the reading direction, -1 for the one against it, else 0.
 * @param {KeyboardEvent} event @param {Element} element
 */
export function arrowStep(event, element) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0;
  return getComputedStyle(element).direction === "rtl" ? -step : step;
}

/** Whether a key belongs to an input method. Safari marks the last one only by its code. @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** @param {KeyboardEvent} event */
export const isEnter = (event) => event.key === "Enter" && !isComposing(event) && !event.repeat;

/** @param {KeyboardEvent} event */
export const withControl = (event) => event.ctrlKey || event.metaKey;

/** The letter pressed with Ctrl or Cmd. On an Arabic keyboard it is known by its place. @param {KeyboardEvent} event */
export function commandLetter(event) {
  if (!withControl(event) || event.shiftKey || event.altKey) return null;
  return /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.match(/^Key(.)$/)?.[1].toLowerCase();
}

/** The digit pressed, also on a keyboard with Persian or Bengali digits. @param {KeyboardEvent} event */
export function digit(event) {
  if (!/^\p{Nd}$/u.test(event.key) || event.repeat || withControl(event)) return null;
  return event.key.match(/\d/)?.[0] ?? event.code.match(/\d$/)?.[0] ?? null;
}
