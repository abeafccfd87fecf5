// @ts-check
// Sets an error's type and severity in one action: each type has a button for each severity.

import { clamp, digit, el, fill, isComposing, isEnter, target, withControl } from "./dom.js";
import { outputLabel } from "./passage.js";
import { t } from "./words.js";

/** @import { ErrorType, Kind, Severity } from "./forms.js" */
/** @import { Selector } from "./selector.js" */
/** @typedef {{ type?: ErrorType, element: HTMLElement }} Row */

/** A type's group and its own name, translated. */
const split = (name = "") => (name.match(/^(.+?)\/(.+)$/s)?.slice(1) ?? ["", name]).map((part) => part && t(part));
export const typeLabel = (name = "") => split(name)[1];
/** @param {Severity[]} named */
const describe = (named) =>
  named
    .map(({ name, description }) => [typeLabel(name), description && t(description)].filter(Boolean).join(": "))
    .join("\n");

/** Which of three looks a severity has, the mildest first. @param {Severity[]} severities @param {string} name */
export function level(severities, name) {
  const rank = severities.findIndex((severity) => severity.name === name);
  return Math.floor((3 * Math.max(0, rank)) / Math.max(3, severities.length));
}

/**
 * @param {object} options
 * @param {ErrorType[]} [options.types] Absent where errors have none.
 * @param {Severity[]} options.severities
 * @param {Kind} [options.current] The error that is being changed.
 * @param {string[]} [options.among] The outputs, if the evaluator must say which are meant.
 * @param {Selector} [options.selector] Holds the words. Without it something is missing.
 * @param {(kind: Kind, meant: number[]) => void} options.pick
 * @param {() => void} options.close
 */
export function picker({ types, severities, current, among, selector, pick, close }) {
  /** @type {Set<number>} */
  const meant = new Set();
  const quote = el("q", { dir: "auto" }, selector?.words);
  const hint = el("p", { class: "hint", dir: "auto", "aria-live": "polite" });
  const rows = (types ?? [undefined]).map(row);
  let shown = rows;
  /** @type {Row | undefined} */
  let active;

  /** @param {ErrorType | undefined} type @param {string} severity */
  function choose(type, severity) {
    if (!which || meant.size) return pick({ type: type?.name, severity }, [...meant]);
    which.classList.add("wanted");
    hint.textContent = t("First say which text this is about.");
    which.querySelector("button")?.focus();
  }

  /** @param {ErrorType} [type] @returns {Row} */
  function row(type) {
    const name = type && typeLabel(type.name);
    const buttons = severities.map((severity, index) =>
      el(
        "button",
        {
          class: `level-${level(severities, severity.name)}`,
          tabindex: type && -1,
          "aria-label": name && `${name}: ${t(severity.name)}`,
          "aria-current": current?.type === type?.name && current?.severity === severity.name,
          onclick: () => choose(type, severity.name),
          onpointerenter: (event) => type && event.pointerType === "mouse" && fill(hint, describe([type, severity])),
        },
        el("kbd", { "aria-hidden": true }, `${(index + 1) % 10}`),
        t(severity.name),
      ),
    );
    const element = el(
      "div",
      {
        class: "type",
        // On a move, not on entering: a list that opens or scrolls under a resting mouse must not choose a row.
        onpointermove: (event) => (event.movementX || event.movementY) && active !== made && activate(made),
      },
      name && el("span", { class: "name", onclick: () => activate(made) }, name),
      el("span", { class: "severities" }, buttons),
    );
    /** @type {Row} */
    const made = { type, element };
    return made;
  }

  /** @param {Row | undefined} next */
  function activate(next) {
    active?.element.classList.remove("active");
    active = next;
    active?.element.classList.add("active");
    fill(hint, active && describe(active.type ? [active.type] : severities));
  }

  /** @param {string} typed */
  function filter(typed) {
    const sought = typed.trim().toLocaleLowerCase();
    const found = rows.filter(({ type }) => split(type?.name).join("/").toLocaleLowerCase().includes(sought));
    const groups = Map.groupBy(found, ({ type }) => split(type?.name)[0]);
    const drawn = [...groups].map(([title, members]) =>
      el("div", { class: "group" }, title && el("h3", {}, title), ...members.map((member) => member.element)),
    );
    fill(
      list,
      found.length ? el("div", { class: "groups" }, drawn) : el("p", { class: "muted" }, t("No error type matches.")),
      types && el("p", { class: "legend" }, describe(severities)),
    );
    shown = [...groups.values()].flat();
    const best = shown.find(({ type }) =>
      sought ? typeLabel(type?.name).toLocaleLowerCase().startsWith(sought) : type?.name === current?.type,
    );
    activate(best ?? shown[0]);
  }

  /** @param {"start" | "end"} edge */
  function trim(edge) {
    selector?.narrow(edge);
    fill(quote, selector?.words);
  }

  // An error whose words were changed keeps its type and severity on Enter.
  function confirm() {
    if (current && active && active.type?.name === current.type) choose(active.type, current.severity);
    else hint.textContent = t("Press the number of a severity.");
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    // AltGr, which some keyboards need for a bracket, arrives as Ctrl with Alt.
    if (isComposing(event) || (withControl(event) && !event.altKey)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const number = digit(event);
    const severity = number && severities[(Number(number) || 10) - 1];
    if (severity && active) choose(active.type, severity.name);
    else if (selector && (event.key === "[" || event.key === "]")) trim(event.key === "[" ? "start" : "end");
    else if (event.shiftKey && !search?.value && selector?.steer(event)) fill(quote, selector.words);
    else if (step && active) {
      activate(shown[clamp(shown.indexOf(active) + step, 0, shown.length - 1)]);
      active.element.scrollIntoView({ block: "nearest" });
    } else if (isEnter(event) && !target(event).matches("button")) confirm();
    else return;
    event.preventDefault();
  }

  /** @param {string} text @param {number} index @param {string[]} all */
  function toggle(text, index, all) {
    const onclick = () => {
      if (!meant.delete(index)) meant.add(index);
      button.ariaPressed = `${meant.has(index)}`;
      which?.classList.remove("wanted");
      fill(hint, meant.has(index) && text);
    };
    const button = el("button", { "aria-pressed": false, title: text, onclick }, outputLabel(index, all.length));
    return button;
  }

  /** @type {(label: string, onclick: () => void, ...sign: (string | Node)[]) => HTMLElement} */
  const tool = (label, onclick, ...sign) =>
    el("button", { class: "quiet", dir: "ltr", title: label, "aria-label": label, onclick }, sign);
  const which = among && el("div", { class: "which" }, t("In which text?"), among.map(toggle));
  const list = el("div", { class: "types", tabindex: types && 0, role: "group", "aria-label": t("Kind of error") });
  /** @type {HTMLInputElement | undefined} */
  const search =
    rows.length > 1
      ? el("input", {
          type: "text",
          placeholder: t("Search"),
          "aria-label": t("Find an error type"),
          oninput: () => filter(search?.value ?? ""),
        })
      : undefined;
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
      selector ? quote : el("strong", {}, t("Something is missing")),
      selector && [
        tool(t("Drop the first letter"), () => trim("start"), el("s", {}, "a"), "bc"),
        tool(t("Drop the last letter"), () => trim("end"), "ab", el("s", {}, "c")),
      ],
      el("div", { class: "end" }, search, tool(t("Cancel"), close, "✕")),
    ),
    which,
    list,
    hint,
  );
  element.style.setProperty("--severities", `${severities.length}`);
  filter("");
  return {
    element,
    // Focusing the search on a phone would raise a keyboard over the list.
    focus: (touch = false) => ((!touch && search) || element).focus({ preventScroll: true }),
  };
}
