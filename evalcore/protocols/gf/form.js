// @ts-check
// Gap Filling: a sentence with a field for each missing word, under its hint if it has one.

/** @import { Mount, Passage } from "../../web/annotation/frame/forms.js" */

/**
 * `most_words` is each gap's limit, which is 1 unless the missing word itself holds a space.
 * @typedef {{ pieces: string[], most_words?: number[], lang: string, dir: string }} Sentence
 */

/** @type {Mount<unknown, { sentence: Sentence, hint: Passage | null }, { gaps: string[] }>} */
export default function mount(root, { content, answers, changed, submit, t, ui, readOnly }) {
  // A task that was kept in the browser with an unsent answer may be older than `most_words`.
  const { pieces, most_words: mostWords = [], lang, dir } = content.sentence;
  const steps = ui.steps(submit);
  const warning = ui.el("p", { class: "too-long", role: "status" });

  /** @param {number} index */
  function gap(index) {
    const words = () => element.value.split(/\s+/).filter((word) => !ui.isBlank(word)).length;
    const tooLong = () => words() > (mostWords[index] ?? 1);
    /** @type {HTMLInputElement} */
    const element = ui.el("input", {
      type: "text",
      value: answers?.[0]?.gaps?.[index],
      maxlength: 200,
      readonly: readOnly,
      "aria-label": t("Gap {n}", { n: index + 1 }),
      // The browser must not offer words, least of all those of the last person at this computer.
      autocomplete: "off",
      autocorrect: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: index < pieces.length - 2 ? "next" : "send",
      oninput(event) {
        // An input method shows spaces between the syllables of a word that is not finished.
        if (!event.isComposing) warn();
        changed();
      },
      oncompositionend: () => warn(),
      onkeydown: (event) => ui.isEnter(event) && !ui.withControl(event) && !tooLong() && steps.after(step),
    });
    const step = {
      element,
      tooLong,
      value: () => (words() && !tooLong() ? element.value : null),
      focus: () => element.focus({ preventScroll: true }),
    };
    return steps.add(step);
  }

  const gaps = pieces.slice(1).map((_, index) => gap(index));
  function excess() {
    const index = gaps.findIndex((one) => one.tooLong());
    if (index < 0) return null;
    const values = { n: index + 1, most: mostWords[index] ?? 1 };
    return values.most > 1
      ? t("Gap {n} takes at most {most} words.", values)
      : t("Gap {n} takes only one word.", values);
  }
  function warn() {
    if (readOnly) return;
    for (const { element, tooLong } of gaps) element.ariaInvalid = `${tooLong()}`;
    if (warning.textContent !== (excess() ?? "")) ui.fill(warning, excess());
  }

  const sentence = ui.el(
    "div",
    { class: "text", lang, dir, translate: "no" },
    pieces.map((piece, index) => [piece, gaps[index]?.element]),
  );
  const card = ui.card(t("Fill each gap with one word"), sentence, warning);
  card.classList.add("judged");
  const hint = content.hint
    ? ui.passage(content.hint)
    : ui.el("p", { class: "muted" }, t("This sentence has no hint."));
  root.append(ui.card(t("Hint"), hint), card);
  warn();
  return {
    answers: () => [{ gaps: gaps.map(({ element }) => element.value) }],
    problem: () => excess() ?? (steps.complete() ? null : t("Fill every gap. A guess is fine.")),
    focus: () => (gaps.find((one) => one.tooLong()) ?? steps).focus(),
    keys: [["Enter", t("Go on, or submit after the last answer")]],
  };
}
