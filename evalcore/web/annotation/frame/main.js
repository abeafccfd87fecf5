// Starts the evaluator's screen.

import { connect } from "./api.js";
import { el, fill } from "./dom.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";
import { message } from "./task.js";
import { speak, t } from "./words.js";

const RETRY_MS = 3000;

async function firstWork(api, host) {
  for (;;) {
    try {
      return await api.work();
    } catch (failure) {
      fill(host, message(t("Waiting for the server"), failure.status ? failure.message : null));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export default async function start(parent, data, mount, styles) {
  const api = connect(data);
  const host = el("div", { class: "evalcore screen" });
  parent.append(el("style", {}, styles), host);
  const work = await firstWork(api, host);
  speak(host, work.campaign.wording);
  document.title = work.campaign.title;
  const session = new Session(api, work);
  session.sync();
  new Screen(host, session, mount);
}
