// @ts-check
// Chooses how a screen's texts stand, by how long they are. arranging.css does the rest.

import { digit, isEnter, set, target, withControl } from "./dom.js";

/** @import { Passage, Texts } from "./forms.js" */

const LONG = 600; // characters: about a hundred words

/** @param {(Passage | undefined)[]} texts */
const anyLong = (texts) =>
  texts.some((one) => one && one.text.length > LONG && (one.layout?.kind ?? "markdown") === "markdown");

/**
 * Returns the long text that is to be read first, if the keyboard should start there.
 * @param {HTMLElement} root @param {Partial<Texts>} texts @param {() => void} focus Goes to the first open question.
 */
export function arrange(root, { source, reference, outputs = [] }, focus) {
  const [longInput, longOutputs] = [anyLong([source, reference]), anyLong(outputs)];
  const count = outputs.length;
  // Sentences are compared more easily one above the other. Four long texts make a square.
  const across = longOutputs
    ? count === 4
      ? 2
      : Math.min(count, 3)
    : count === 2 && root.querySelector(".compared")
      ? 2
      : 1;
  root.style.setProperty("--across", `${across}`);
  if (!count || !(longInput || longOutputs)) return null;
  root.classList.add("long", longInput ? "input-beside" : "input-above");
  root.classList.toggle("wide", longInput || across > 1);
  const inputs = root.querySelector(".inputs");
  inputs?.classList.add("pinned");
  // Each of these may scroll by itself, which the keyboard must be able to do too.
  if (!inputs?.querySelector(".selectable")) inputs?.setAttribute("tabindex", "0");
  if (!root.querySelector(".scale") || root.querySelector(".selectable")) return null;
  const texts = /** @type {HTMLElement[]} */ ([...root.querySelectorAll(".judged > .text")]);
  for (const text of texts) set(text, { tabindex: 0, onkeydown: (event) => passOn(event, focus) });
  // On a scale, the arrows and Page Down would answer a question that is out of sight instead of scrolling.
  return texts[0] ?? null;
}

/** While a text is being read, Enter goes to its question and a digit answers it. @param {KeyboardEvent} event @param {() => void} focus */
function passOn(event, focus) {
  if (digit(event) === null && (!isEnter(event) || withControl(event))) return;
  event.preventDefault();
  const own = target(event).closest(".judged")?.querySelector(".scale :is(input, textarea, .slider)");
  if (own instanceof HTMLElement) own.focus();
  else focus();
  const control = /** @type {Document} */ (target(event).getRootNode()).activeElement;
  control?.scrollIntoView({ block: "nearest" });
  if (!isEnter(event)) control?.dispatchEvent(new KeyboardEvent("keydown", event));
}
