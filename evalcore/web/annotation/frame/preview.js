// @ts-check
// One task inside a manager's page. It can be answered, and nothing is sent or kept.

import { instructions } from "./chrome.js";
import { el, fill } from "./dom.js";
import { showTask } from "./task.js";
import { speak, t } from "./words.js";

/** @import { Mount } from "./forms.js" */
/** @import { Campaign, Task } from "./work.js" */

const drawn = new WeakMap();

/**
 * @param {Element | ShadowRoot} parent @param {{campaign: Campaign, task: Pick<Task, "content">}} data
 * @param {Mount} mount @param {string} styles
 */
export default function preview(parent, data, mount, styles) {
  // A rerun that changes nothing must not wipe what the manager is trying out.
  const wanted = JSON.stringify(data);
  if (drawn.get(parent) === wanted) return;
  drawn.set(parent, wanted);
  for (const old of parent.querySelectorAll(".evalcore")) old.parentElement?.remove();
  const holder = el("div", {}, el("style", {}, styles));
  parent.append(holder);

  // Streamlit's hotkeys cannot see that a key was typed into a field in here.
  const host = el("div", { class: "evalcore preview", onkeydown: (event) => event.stopPropagation() });
  speak(host, data.campaign.wording);
  const [help, body, said] = [
    el("div", { class: "instructions" }),
    el("div", { class: "task" }),
    el("p", { role: "status" }),
  ];
  /** @type {() => void} */
  const submit = () => fill(said, form.problem() ?? t("This is a preview. Nothing that you submit here counts."));
  const button = el("button", { class: "primary", onclick: submit }, t("Submit"));
  holder.append(
    fill(
      host,
      el("h1", { dir: "auto" }, data.campaign.title),
      help,
      body,
      el("div", { class: "actions" }, said, button),
    ),
  );
  const form = showTask(body, { ...data.campaign, mount }, data.task, { submit, changed: () => fill(said) });
  fill(help, instructions(data.campaign, form.keys ?? []));
}
