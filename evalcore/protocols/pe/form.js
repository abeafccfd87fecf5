// @ts-check
// Post-editing: a box that starts with the output, or empty, and a live view of what was changed.

import { changes } from "./diff.js";

const NOT_TYPING = new Set(["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Tab"]);

/** @import { Mount, Texts } from "../../web/annotation/frame/forms.js" */

/** @typedef {{ text: string, keystrokes: number, seconds: number }} PostEdit */

/** @type {Mount<{ most_characters: number }, Texts & { from_scratch: boolean }, PostEdit>} */
export default function mount(root, { form, content, answers, changed, seconds, t, ui, readOnly }) {
  const { el } = ui;
  const [{ text: output, lang, dir }] = content.outputs;
  const earlier = answers?.[0];
  // A draft's time is already on the frame's clock. That of an answer being corrected is not.
  const secondsBefore = Math.max(0, (earlier?.seconds ?? 0) - seconds());
  let keystrokes = earlier?.keystrokes ?? 0;

  const label = content.from_scratch ? t("Your translation") : t("Translation to correct");
  const box = el("textarea", {
    class: "text",
    lang,
    dir,
    translate: "no",
    "aria-label": label,
    maxlength: form.most_characters,
    readonly: readOnly,
  });
  box.value = output;
  const original = box.value; // as a text box holds it, with its own line endings
  box.value = earlier?.text ?? original;
  const editor = ui.card(
    label,
    content.from_scratch && el("p", { class: "muted" }, t("Translate the source yourself, without a machine's help.")),
    box,
  );
  editor.classList.add("judged");

  const view = el("div", { class: "text", lang, dir, translate: "no" });
  const unchanged = el("p", { class: "muted" }, t("None yet. If the translation is fine, submit it as it is."));
  function draw() {
    if (content.from_scratch) return;
    /** @param {{ kind: string, text: string }} run */
    const drawn = ({ kind, text }) => (kind === "same" ? text : el(kind === "added" ? "ins" : "del", {}, text));
    view.hidden = box.value === original;
    unchanged.hidden = !view.hidden;
    ui.fill(view, view.hidden ? [] : changes(original, box.value).map(drawn));
  }

  // The box itself is never rewritten, so an input method's unfinished word and the undo history are safe.
  let pressed = false;
  ui.set(box, {
    onkeydown(event) {
      if (NOT_TYPING.has(event.key) || (event.key === "Enter" && ui.withControl(event))) return;
      keystrokes += 1;
      pressed = true;
    },
    onkeyup: () => (pressed = false),
    oninput() {
      // On-screen keyboards and the mouse can change the text without a key event.
      if (!pressed) keystrokes += 1;
      draw();
      changed();
    },
  });

  root.append(ui.inputs(content), editor);
  if (!content.from_scratch) root.append(ui.card(t("Your changes"), unchanged, view));
  draw();
  return {
    answers: () => [{ text: box.value, keystrokes, seconds: secondsBefore + seconds() }],
    problem: () => (ui.isBlank(box.value) ? t("Write the translation before you submit.") : null),
    focus: () => box.focus({ preventScroll: true }),
    keys: [["Ctrl+Z", t("Undo")]],
  };
}
