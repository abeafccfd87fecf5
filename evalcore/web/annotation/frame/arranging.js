// @ts-check
// Chooses how a screen's texts stand, by how long they are. arranging.css does the rest.

/** @import { Passage, Texts } from "./forms.js" */

const LONG = 600; // characters: about a hundred words

/** @param {(Passage | undefined)[]} texts */
const anyLong = (texts) =>
  texts.some((one) => one && one.text.length > LONG && (one.layout?.kind ?? "markdown") === "markdown");

/** @param {HTMLElement} root @param {Partial<Texts>} texts */
export function arrange(root, { source, reference, outputs = [] }) {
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
  if (!count || !(longInput || longOutputs)) return;
  root.classList.add("long", longInput ? "input-beside" : "input-above");
  root.classList.toggle("wide", longInput || across > 1);
  const inputs = root.querySelector(".inputs");
  inputs?.classList.add("pinned");
  // Each of these may scroll by itself, which the keyboard must be able to do too.
  for (const pane of [inputs, ...(longOutputs ? root.querySelectorAll(".compared .text") : [])])
    if (!pane?.querySelector(".selectable")) pane?.setAttribute("tabindex", "0");
}
