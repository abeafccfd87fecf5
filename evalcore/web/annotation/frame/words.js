// @ts-check
// Interface strings, which a campaign's `wording` translates.

import { el } from "./dom.js";

/** @type {Map<string, string>} */
let wording = new Map();

/** @param {string} english @param {Record<string, string | number>} values */
export function t(english, values = {}) {
  return (wording.get(english) || english).replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
}

/**
 * The interface runs in the direction of its own words, whatever the language of the texts being judged.
 * @param {HTMLElement} host @param {Record<string, string>} translations
 */
export function speak(host, translations) {
  wording = new Map(Object.entries(translations));
  host.lang = t("en");
  host.dir = el("p", { dir: "auto" }, t("Submit")).matches(":dir(rtl)") ? "rtl" : "ltr";
}
