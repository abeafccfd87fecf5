// Sets an error's type and severity in one action: each type has a button for each severity.

import { clamp, el, fill, isEnter, withControl } from "./dom.js";
import { outputLabel } from "./passage.js";
import { t } from "./words.js";

const split = (name) => (name.match(/^(.+?)\/(.+)$/s)?.slice(1) ?? ["", name]).map((part) => part && t(part));
export const typeLabel = (name) => split(name)[1];
const describe = (named) =>
  named
    .map(({ name, description }) => [typeLabel(name), description && t(description)].filter(Boolean).join(": "))
    .join("\n");

// Which of three looks a severity has, the mildest first.
export function level(severities, name) {
  const rank = severities.findIndex((severity) => severity.name === name);
  return Math.floor((3 * Math.max(0, rank)) / Math.max(3, severities.length));
}

// `types` is null where errors have none. `among` holds the outputs, if the evaluator must say which are meant.
export function picker({ types, severities, current, among, words, narrow, pick, close }) {
  const meant = new Set();
  const quote = el("q", { dir: "auto" }, words());
  const hint = el("p", { class: "hint", dir: "auto", "aria-live": "polite" });
  const rows = (types ?? [{}]).map(row);
  let shown = rows;
  let active = null;

  function choose(type, severity) {
    if (!among || meant.size) return pick({ type: type.name, severity: severity.name }, [...meant]);
    which.classList.add("wanted");
    hint.textContent = t("First say which text this is about.");
    which.querySelector("button").focus();
  }

  function row(type) {
    const name = type.name && typeLabel(type.name);
    const button = (severity, index) =>
      el(
        "button",
        {
          class: `level-${level(severities, severity.name)}`,
          tabindex: types && -1,
          "aria-label": name && `${name}: ${t(severity.name)}`,
          "aria-current": current?.type === type.name && current?.severity === severity.name,
          onclick: () => choose(type, severity),
          onpointerenter: (event) => types && event.pointerType === "mouse" && fill(hint, describe([type, severity])),
        },
        index < 9 && el("kbd", { "aria-hidden": true }, `${index + 1}`),
        t(severity.name),
      );
    // On a move, not on entering: a list that opens or scrolls under a resting mouse must not choose a row.
    const onpointermove = (event) => (event.movementX || event.movementY) && active !== made && activate(made);
    const label = name && el("span", { class: "name", onclick: () => activate(made) }, name);
    const element = el("div", { class: "type", onpointermove }, label, severities.map(button));
    const made = { type, element };
    return made;
  }

  function activate(next) {
    active?.element.classList.remove("active");
    active = next;
    active?.element.classList.add("active");
    fill(hint, active && describe(types ? [active.type] : severities));
  }

  function filter(typed) {
    const sought = typed.trim().toLocaleLowerCase();
    const has = (text) => text.toLocaleLowerCase().includes(sought);
    shown = rows.filter(({ type }) => has(split(type.name ?? "").join("/")));
    const groups = Map.groupBy(shown, ({ type }) => split(type.name ?? "")[0]);
    const group = ([title, members]) =>
      el(
        "div",
        { class: "group" },
        title ? el("h3", {}, title) : null,
        members.map((member) => member.element),
      );
    fill(
      list,
      shown.length
        ? el("div", { class: "groups" }, [...groups].map(group))
        : el("p", { class: "muted" }, t("No error type matches.")),
      types && el("p", { class: "legend" }, describe(severities)),
    );
    shown = [...groups.values()].flat();
    const named = (test) => shown.find(({ type }) => type.name && test(typeLabel(type.name).toLocaleLowerCase(), type));
    const best = sought ? named((name) => name.startsWith(sought)) : named((_, type) => type.name === current?.type);
    activate(best ?? shown[0]);
  }

  function trim(edge) {
    narrow(edge);
    quote.textContent = words();
  }

  function onkeydown(event) {
    // AltGr, which some keyboards need for a bracket, arrives as Ctrl with Alt.
    if (event.isComposing || (withControl(event) && !event.altKey)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const edge = { "[": "start", "]": "end" }[event.key];
    const severity = /^[1-9]$/.test(event.key) && severities[event.key - 1];
    if (severity && active) choose(active.type, severity);
    else if (edge && narrow) trim(edge);
    else if (step && active) {
      activate(shown[clamp(shown.indexOf(active) + step, 0, shown.length - 1)]);
      active.element.scrollIntoView({ block: "nearest" });
    } else if (isEnter(event) && event.target === search) hint.textContent = t("Press the number of a severity.");
    else return;
    event.preventDefault();
  }

  function toggle(text, index) {
    const onclick = ({ currentTarget }) => {
      if (!meant.delete(index)) meant.add(index);
      currentTarget.ariaPressed = meant.has(index);
      which.classList.remove("wanted");
      fill(hint, meant.has(index) && text);
    };
    return el("button", { "aria-pressed": false, title: text, onclick }, outputLabel(index, among.length));
  }

  const tool = (label, sign, onclick) =>
    el("button", { class: "quiet", title: label, "aria-label": label, onclick }, sign);
  const which = among && el("div", { class: "which" }, t("In which text?"), among.map(toggle));
  const list = el("div", { class: "types", tabindex: types && 0, role: "group", "aria-label": t("Kind of error") });
  const search =
    types?.length > 1 &&
    el("input", {
      type: "text",
      placeholder: t("Search"),
      "aria-label": t("Find an error type"),
      oninput: () => filter(search.value),
    });
  const element = el(
    "div",
    {
      class: `picker${rows.length > 10 ? " wide" : ""}${types ? "" : " untyped"}`,
      role: "dialog",
      "aria-label": t("Mark an error"),
      tabindex: -1,
      onkeydown,
    },
    el(
      "div",
      { class: "top" },
      words() ? quote : el("strong", {}, t("Something is missing")),
      narrow && [
        tool(t("Drop the first letter"), [el("s", {}, "a"), "bc"], () => trim("start")),
        tool(t("Drop the last letter"), ["ab", el("s", {}, "c")], () => trim("end")),
      ],
      search,
      tool(t("Cancel"), "✕", close),
    ),
    which || null,
    list,
    hint,
  );
  filter("");
  // Focusing the search on a phone would raise a keyboard over the list.
  return { element, focus: (how) => ((how !== "touch" && search) || element).focus({ preventScroll: true }) };
}
