// @ts-check
// Presses and drags, alike for a mouse, a finger and a pen.

import { set, target } from "./dom.js";

const CONTROLS = "button, input, label, .slider, .selectable";
const DOUBLE_TAP_MS = 350;
// A pointer that has moved fewer pixels than this has only trembled.
const TREMBLE = 12;

let touch = false;
// Whether this press is the second half of a double click or tap.
let again = false;
/** @type {Element | null} */
let firstPressed = null;
/** @type {MouseEvent | undefined} */
let lastTap;

/** @param {MouseEvent} event */
function guard(event) {
  const control = target(event).closest(CONTROLS);
  if (event instanceof PointerEvent && event.type === "pointerdown") {
    touch = event.pointerType !== "mouse";
    if (!touch) return; // only `mousedown` says how many clicks there have been
    again =
      lastTap !== undefined &&
      event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY) < TREMBLE;
    lastTap = event;
    if (!again) firstPressed = control;
  } else if (event.type === "mousedown" && !touch) {
    again = event.detail > 1;
    if (!again) firstPressed = control;
  }
  // A screen reader's click comes with no press before it.
  if (touch && event.timeStamp - (lastTap?.timeStamp ?? 0) > 2 * DOUBLE_TAP_MS) again = false;
  const byKeyboard = event.type === "click" && !event.detail;
  if (!again || control === firstPressed || byKeyboard) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * The picker, or the next task, puts something else under the pointer, such as a slider or Submit.
 * The second half of a double click must not press that.
 * @param {Element} host
 */
export function ignoreStrayClicks(host) {
  for (const type of ["pointerdown", "mousedown", "click"])
    host.addEventListener(type, /** @type {EventListener} */ (guard), true);
}

/**
 * What to do until the release. A `precise` drag follows even the smallest movement.
 * @typedef {{ move(event: MouseEvent): void, end(event: MouseEvent, moved: boolean): void, precise: boolean }} Drag
 */

/**
 * A finger drags only sideways, as upwards it scrolls the page.
 * @param {HTMLElement} element
 * @param {(event: MouseEvent, how: { touch: boolean, again: boolean }) => Drag | undefined} press
 */
export function draggable(element, press) {
  /** @type {Drag | undefined} */
  let drag;
  /** @type {PointerEvent} */
  let from;
  let moved = false;
  /** @param {MouseEvent} event */
  const begin = (event) => {
    moved = false;
    drag = event.button ? undefined : press(event, { touch: from.pointerType !== "mouse", again });
  };
  set(element, {
    onpointerdown(event) {
      from = event;
      if (event.pointerType !== "mouse") begin(event);
    },
    onmousedown(event) {
      if (from?.pointerType !== "mouse") return;
      begin(event);
      if (drag) element.setPointerCapture(from.pointerId);
    },
    onpointermove(event) {
      if (!drag) return;
      const upwards = event.pointerType === "mouse" ? event.clientY - from.clientY : 0;
      moved ||= drag.precise || Math.hypot(event.clientX - from.clientX, upwards) >= TREMBLE;
      if (moved) drag.move(event);
    },
    onpointerup(event) {
      drag?.end(event, moved);
      drag = undefined;
    },
    onpointercancel: () => (drag = undefined),
  });
}
