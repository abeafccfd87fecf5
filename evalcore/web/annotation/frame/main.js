// @ts-check
// Starts the evaluator's screen.

import { connect, read, SIGNED_OUT, statusOf } from "./api.js";
import { browser, keepPage, listen } from "./browser.js";
import { Desk } from "./desk.js";
import { el, fill } from "./dom.js";
import { Screen } from "./screen.js";
import { keptWork, Session } from "./session.js";
import { message } from "./task.js";
import { speak, t } from "./words.js";

/** @import { Api } from "./api.js" */
/** @import { Mount } from "./forms.js" */
/** @import { StartData, Work } from "./work.js" */

const RETRY_MS = 3000;

/** @type {() => Promise<undefined>} */
const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

/**
 * The server's tasks or, if it does not answer soon, those that were in hand before this page was loaded.
 * @param {Api} api @param {StartData} data @param {HTMLElement} host @returns {Promise<Work>}
 */
async function firstWork(api, data, host) {
  const kept = keptWork(browser, data.owner);
  let asking = data.firstReply?.then((reply) => read(reply, "tasks")) ?? api.work({});
  for (; ; asking = api.work({})) {
    try {
      return await (kept ? Promise.race([asking, pause().then(() => kept)]) : asking);
    } catch (failure) {
      if (kept && statusOf(failure) !== SIGNED_OUT) return kept;
      fill(
        host,
        message(t("Waiting for the server"), statusOf(failure) ? /** @type {Error} */ (failure).message : null),
      );
      await pause();
    }
  }
}

/** @param {Element} parent @param {StartData} data @param {Mount} mount @param {string} styles */
export default async function start(parent, data, mount, styles) {
  const api = connect(browser, data);
  const host = el("div", { class: "evalcore screen" }, el("progress", { class: "loading" }));
  parent.append(el("style", {}, styles), host);
  parent.classList.add("annotating");
  const work = await firstWork(api, data, host);
  speak(host, work.campaign.wording);
  document.title = work.campaign.title;
  const session = new Session(browser, api, work);
  new Screen(host, new Desk(session), mount);
  performance.mark("first-task");
  listen(session);
  await session.sync();
  // Without the copy, only a reload while offline is lost.
  await keepPage(data).catch(() => {});
}
