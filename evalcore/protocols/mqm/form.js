// @ts-check
// MQM: every output gets typed errors, or an explicit "no errors".

/** @import { ErrorType, Kind, MarkedError, Mount, Severity, Texts } from "../../web/annotation/frame/forms.js" */

/** @typedef {{ error_types: ErrorType[], severities: Severity[], corrections: boolean, non_translation: Kind | null }} Scheme */

/** @type {Mount<Scheme, Texts, { errors: MarkedError[] }>} */
export default function mount(root, { form, content, answers, suggested, changed, submit, t, ui, readOnly }) {
  /** Neither a suggestion that found nothing nor an empty text counts as having no errors. @param {number} index */
  function given(index) {
    const errors = answers?.[index]?.errors ?? null;
    const unjudged = !readOnly && (answers === suggested || !content.outputs[index].tokens?.length);
    return unjudged && !errors?.length ? null : errors;
  }
  const marking = new ui.Marking(root, {
    content,
    types: form.error_types,
    severities: form.severities,
    corrections: form.corrections,
    lists: content.outputs.map((_, index) => given(index)),
    suggested,
    changed,
    redrawn,
    readOnly,
  });
  const { outputs } = marking;
  const unjudged = () => marking.lists.flatMap((list, index) => (list ? [] : [index]));
  const mayBeClean = () => unjudged().filter((index) => !outputs[index].empty);

  // The button that judges a text in one press.
  const verdicts = outputs.map(({ tools, selector, empty, missing }, index) => {
    const whole = form.non_translation;
    if (empty && (!whole || readOnly)) return null;
    const button = ui.el("button", { disabled: readOnly });
    tools.prepend(button);
    if (empty && whole) {
      missing.remove();
      ui.set(button, { onclick: () => marking.markEmpty(index, whole) });
      return ui.fill(button, t("Mark as {type}", { type: ui.typeLabel(whole.type) }));
    }
    ui.set(button, { class: "clean", onclick: () => marking.declareClean([index], !marking.lists[index]) });
    ui.set(selector.element, {
      onkeydown(event) {
        if (ui.digit(event) !== "0") return;
        if (!marking.lists[index]) marking.declareClean([index], true);
        if (index + 1 < outputs.length) marking.reach(index + 1);
      },
    });
    return ui.fill(button, t("No errors"));
  });
  const rest = ui.el("button", {
    class: "rest",
    onclick() {
      if (!marking.problem()) marking.declareClean(mayBeClean(), true);
      submit();
    },
  });
  root.append(rest);

  function redrawn() {
    for (const [index, list] of marking.lists.entries()) {
      const button = verdicts[index];
      if (!button) continue;
      button.hidden = Boolean(list?.length);
      if (!outputs[index].empty) button.ariaPressed = `${list?.length === 0}`;
    }
    const left = mayBeClean().length;
    rest.hidden = readOnly || outputs.length === 1 || !left;
    rest.textContent =
      left < outputs.length ? t("The other texts have no errors: submit") : t("No text has an error: submit");
  }

  function missing() {
    const [index] = unjudged();
    if (index === undefined) return null;
    const text = ui.outputLabel(index, outputs.length);
    if (outputs[index].empty) return t("{text}: an empty text is an error. Mark it as one.", { text });
    return t("{text}: mark an error, or choose “No errors”.", { text });
  }

  redrawn();
  return {
    answers: () => marking.lists.map((errors) => errors && { errors }),
    problem: () => marking.problem() ?? missing(),
    focus: () => marking.focus(unjudged()[0]),
    keys: [...ui.markingKeys(true), ["0", t("No more errors here: go to the next text")]],
  };
}
