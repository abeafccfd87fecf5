// The frame around every task: title, progress, saved state, instructions, notices and buttons.

import { el, fill, newId } from "./dom.js";
import { t } from "./words.js";

const banner = (kind, ...children) => el("div", { class: `banner ${kind}` }, children);

export function taskBanners(task, refusal, suggested) {
  const check = t("This task starts from a suggestion, which may be wrong. Keep, change or delete it, then submit.");
  return [
    refusal && banner("bad", t("This answer was not saved."), " ", t(refusal)),
    task.answers && !refusal && banner("note", t("You answered this earlier. You can correct it.")),
    task.practice && banner("note", el("strong", {}, t("Practice")), t("This task does not count.")),
    suggested && banner("note", check),
  ];
}

export function instructions({ instructions: text }, keys) {
  const all = [...keys, ["Ctrl + Enter", t("Submit")]];
  const row = ([key, does]) => el("div", {}, el("dt", {}, el("kbd", { dir: "ltr" }, key)), el("dd", {}, does));
  return [
    el("p", { dir: "auto" }, text),
    el("details", { class: "keys" }, el("summary", {}, t("Keyboard shortcuts")), el("dl", {}, all.map(row))),
  ];
}

function trouble({ failure, unsaved, outbox }) {
  if (failure?.status === 403)
    return t("You are signed out. Open your own link again in this browser, and anything unsaved will be sent.");
  if (!failure || !unsaved) return null;
  if (outbox.fragile)
    return t("Keep this page open: the server is not saving, and this browser cannot keep your answers.");
  return t("The server cannot save just now. Carry on: your answers are kept in this browser and sent again.");
}

export class Chrome {
  #said = new WeakMap();

  constructor(host, { campaign, evaluator }, signOut) {
    this.host = host;
    this.bar = el("progress", { "aria-label": t("Progress") });
    this.count = el("span", { class: "count" });
    this.saved = el("span", { class: "saved", role: "status" });
    this.help = el("section", { class: "instructions", id: newId(), "aria-label": t("Instructions") });
    this.helpButton = el(
      "button",
      { class: "quiet", "aria-controls": this.help.id, onclick: () => this.showHelp(this.help.hidden) },
      t("Instructions"),
    );
    this.notices = el("div", { class: "notices", role: "alert" });
    this.trouble = el("div", { role: "status" });
    this.body = el("div", { class: "task" });
    this.problem = el("p", { class: "problem", role: "alert" });
    this.before = el("div", { class: "actions" });
    this.after = el("div", { class: "actions" });
    const header = el(
      "header",
      {},
      el("h1", { dir: "auto" }, campaign.title),
      el("div", { class: "standing" }, this.count, this.saved),
      el(
        "nav",
        {},
        this.helpButton,
        el("bdi", { class: "who" }, evaluator.name),
        el("button", { class: "quiet", onclick: signOut }, t("Sign out")),
      ),
      this.bar,
    );
    const preview = evaluator.preview && banner("note", t("This is a preview. Nothing that you submit here counts."));
    const footer = el("footer", {}, this.trouble, this.problem, this.before, this.after);
    this.main = el("main", {}, preview, this.help, this.notices, this.body, footer);
    fill(host, header, this.main);
  }

  showHelp(open) {
    this.help.hidden = !open;
    this.helpButton.ariaExpanded = open;
    if (open) this.host.scrollTop = 0;
  }

  update(session) {
    const { done, unsaved, refused, failure, work } = session;
    Object.assign(this.bar, { max: work.total || 1, value: done });
    this.count.textContent = t("{done} of {total} done", { done, total: work.total });
    const state = refused || (unsaved && failure) ? "unsaved" : unsaved ? "saving" : "saved";
    const says = {
      saved: t("Saved"),
      saving: t("Saving…"),
      unsaved: t("Not saved yet: {n}", { n: unsaved + refused }),
    }[state];
    this.saved.dataset.state = state;
    this.#say(this.saved, says, () => says);
    const problem = trouble(session);
    this.#say(this.trouble, problem, () => problem && banner("bad", problem));
    const notices = session.notices.all();
    const notice = ({ id, reason }) => {
      const onclick = () => {
        session.notices.remove(id);
        this.update(session);
      };
      return banner(
        "bad",
        el("p", {}, t("One answer was kept, but does not count."), " ", t(reason)),
        el("button", { onclick }, t("OK")),
      );
    };
    this.#say(this.notices, JSON.stringify(notices), () => notices.map(notice));
  }

  // A live region is read aloud whenever it is redrawn, so only news is drawn.
  #say(region, news, draw) {
    if (this.#said.get(region) !== news) fill(region, draw());
    this.#said.set(region, news);
  }

  // Resolves to whether the person confirmed.
  confirm(title, action, ...children) {
    const form = el(
      "form",
      { method: "dialog" },
      el("h2", {}, title),
      children,
      el(
        "div",
        { class: "actions" },
        el("button", { onclick: () => dialog.close() }, t("Cancel")),
        el("button", { class: "primary", type: "submit", value: "yes" }, action),
      ),
    );
    const dialog = el("dialog", { "aria-label": title, onkeydown: (event) => event.stopPropagation() }, form);
    this.host.append(dialog);
    dialog.showModal();
    return new Promise((resolve) => {
      dialog.onclose = () => {
        dialog.remove();
        resolve(dialog.returnValue === "yes");
      };
    });
  }
}
