// The things to answer on one screen, each with `value()`, `focus()` and `element`, taken in turn with Enter.

export function steps(submit) {
  const all = [];
  const unanswered = () => all.find((step) => step.value() === null);
  return {
    add(step) {
      all.push(step);
      return step;
    },
    complete: () => !unanswered(),
    focus: () => (unanswered() ?? all[0]).focus(),
    after(step) {
      const next = all[all.indexOf(step) + 1];
      if (!next) return submit();
      next.focus();
      next.element.scrollIntoView({ block: "nearest" });
    },
  };
}
