// @ts-check
// Error Span Annotation: errors without types, then one score for each output.

/** @import { MarkedError, Mount, Question, Severity, Texts } from "../../web/annotation/frame/forms.js" */

/** @type {Mount<{ severities: Severity[], corrections: boolean, question: Question }, Texts, { errors: MarkedError[], score: number | null }>} */
export default function mount(root, { form, content, answers, suggested, changed, submit, t, ui, readOnly }) {
  const lists = content.outputs.map((_, index) => answers?.[index]?.errors ?? null);
  const { severities, corrections } = form;
  const marking = new ui.Marking(root, { content, severities, corrections, lists, suggested, changed, readOnly });

  const scales = marking.outputs.map(({ card }, index) => {
    const done = () => (index + 1 < scales.length ? marking.reach(index + 1) : submit());
    const scale = ui.scale(form.question, { value: answers?.[index]?.score, changed, done, readOnly });
    card.append(scale.element);
    return scale;
  });
  const unscored = () => scales.findIndex((scale) => scale.value() === null);

  // Errors come before the score, so the text has the focus until the score is asked for.
  let asked = false;
  function problem() {
    asked = !marking.problem() && unscored() >= 0;
    return marking.problem() ?? (asked ? t("Give every text a score.") : null);
  }

  return {
    answers: () => marking.lists.map((errors, index) => ({ errors: errors ?? [], score: scales[index].value() })),
    problem,
    focus: () => (asked && unscored() >= 0 ? scales[unscored()].focus() : marking.focus(Math.max(0, unscored()))),
    keys: [...ui.markingKeys(false), ...ui.scaleKeys(form.question)],
  };
}
