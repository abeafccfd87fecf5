// Gap Filling: a sentence with a field for each missing word, under its hint if it has one.

export default function mount(root, { content, answers, changed, submit, t, ui, readOnly }) {
  const { pieces, lang, dir } = content.sentence;
  const steps = ui.steps(submit);

  function gap(index) {
    const element = ui.el("input", {
      type: "text",
      value: answers?.[0]?.gaps[index],
      maxlength: 200,
      readonly: readOnly,
      "aria-label": t("Gap {n}", { n: index + 1 }),
      // The browser must not offer words, least of all those of the last person at this computer.
      autocomplete: "off",
      autocorrect: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: index < pieces.length - 2 ? "next" : "send",
      oninput: () => changed(),
      onkeydown: (event) => ui.isEnter(event) && !ui.withControl(event) && steps.after(step),
    });
    const step = {
      element,
      value: () => element.value.trim() || null,
      focus: () => element.focus({ preventScroll: true }),
    };
    return steps.add(step).element;
  }

  const gaps = pieces.slice(1).map((_, index) => gap(index));
  const sentence = ui.el(
    "div",
    { class: "text", lang, dir, translate: "no" },
    pieces.map((piece, index) => [piece, gaps[index]]),
  );
  const card = ui.card(t("Fill each gap with one word"), sentence);
  card.classList.add("judged");
  const hint = content.hint
    ? ui.passage(content.hint)
    : ui.el("p", { class: "muted" }, t("This sentence has no hint."));
  root.append(ui.card(t("Hint"), hint), card);
  return {
    answers: () => [{ gaps: gaps.map((field) => field.value) }],
    problem: () => (steps.complete() ? null : t("Fill every gap. A guess is fine.")),
    focus: steps.focus,
    keys: [["Enter", t("Go on, or submit after the last answer")]],
  };
}
