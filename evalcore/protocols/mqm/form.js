// MQM: every output gets typed errors, or an explicit "no errors".

export default function mount(root, { form, content, answers, suggested, changed, submit, t, ui, readOnly }) {
  // A suggestion that found nothing is not the evaluator's word that there is nothing.
  const own = (errors) => (answers === suggested && !errors?.length ? null : errors);
  const marking = new ui.Marking(root, {
    content,
    types: form.error_types,
    severities: form.severities,
    lists: content.outputs.map((_, index) => own(answers?.[index]?.errors ?? null)),
    suggested,
    changed,
    redrawn,
    readOnly,
  });
  const unjudged = () => marking.lists.flatMap((list, index) => (list ? [] : [index]));

  const clean = marking.outputs.map(({ tools, selector }, index) => {
    const onclick = () => marking.declareClean([index], !marking.lists[index]);
    const button = ui.el("button", { class: "clean", disabled: readOnly, onclick }, t("No errors"));
    tools.prepend(button);
    selector.element.addEventListener("keydown", (event) => {
      if (event.key !== "0" || event.repeat || ui.withControl(event)) return;
      if (!marking.lists[index]) marking.declareClean([index], true);
      if (index + 1 < clean.length) marking.reach(index + 1);
    });
    return button;
  });
  const rest = ui.el("button", {
    class: "rest",
    onclick() {
      if (!marking.problem()) marking.declareClean(unjudged(), true);
      submit();
    },
  });
  root.append(rest);

  function redrawn() {
    clean.forEach((button, index) => {
      button.hidden = marking.lists[index]?.length > 0;
      button.ariaPressed = marking.lists[index]?.length === 0;
    });
    const left = unjudged().length;
    rest.hidden = readOnly || clean.length === 1 || !left;
    rest.textContent =
      left < clean.length ? t("The other texts have no errors: submit") : t("No text has an error: submit");
  }

  function missing() {
    const [index] = unjudged();
    if (index === undefined) return null;
    return t("{text}: mark an error, or choose “No errors”.", { text: ui.outputLabel(index, clean.length) });
  }

  redrawn();
  return {
    answers: () => marking.lists.map((errors) => errors && { errors }),
    problem: () => marking.problem() ?? missing(),
    focus: () => marking.focus(unjudged()[0]),
    keys: [...ui.markingKeys(true), ["0", t("No more errors here: go to the next text")]],
  };
}
