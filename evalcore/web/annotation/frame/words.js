// Interface strings, which a campaign's `wording` translates.

import { el } from "./dom.js";

let wording = new Map();

export function t(english, values = {}) {
  return (wording.get(english) || english).replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

// The interface runs in the direction of its own words, whatever the language of the texts being judged.
export function speak(host, translations) {
  wording = new Map(Object.entries(translations));
  host.lang = t("en");
  host.dir = el("p", { dir: "auto" }, t("Submit")).matches(":dir(rtl)") ? "rtl" : "ltr";
}
