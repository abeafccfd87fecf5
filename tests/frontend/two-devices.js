// One seeded run of an evaluator with a laptop (two tabs) and a phone. tests/durability/devices.py starts it, and
// plays the server: each line written here is a command, and each line read is its result.

import assert from "node:assert/strict";
import { savedState } from "../../evalcore/web/annotation/frame/chrome.js";
import { keptWork } from "../../evalcore/web/annotation/frame/session.js";
import { ask, server } from "./remote.js";
import { seeded } from "./support.js";
import { Device, rest, Tab, World } from "./world.js";

const { seed, steps, evaluator, pooled } = JSON.parse(process.argv[2]);
const draw = seeded(seed * 7919 + 1);
const pick = (list) => list[draw(list.length)];

const world = new World(server);
const fetchWork = () => world.server(`api/work?evaluator=${evaluator}`)[1];
// A clock that jumps back and forth by hours must change nothing.
Date.now = () => 1.8e12 + draw(1e7);

// Every answer is a number of its own, larger than all before it, spelt as two scores.
let last = 0;
const entered = (n) => ({ answers: [{ scores: { adequacy: Math.floor(n / 100), fluency: n % 100 } }], seconds: 1 });
const numberOf = ({ answers }) => answers && answers[0].scores.adequacy * 100 + answers[0].scores.fluency;
const textOf = (task) => task.content.outputs[0].text;

const about = new Map(); // the text that was on the screen, by number
const intended = new Map(); // the last number submitted, by text
const drafted = new Map(); // the last number typed, by text
const submitted = new Map(); // numbers, by the id of their submission
const refused = new Set(); // numbers that a notice said would not count
const tally = { submissions: 0, corrections: 0, questions: 0, draft_questions: 0, notices: 0, restores: 0, resent: 0 };
let lastBeforeRestore = 0;

const devices = [new Device(), new Device()];
for (const device of devices)
  device.onwrite = (key, value) => {
    const entry = key.includes("/outbox/") && JSON.parse(value);
    if (entry) submitted.set(entry.id, numberOf(entry));
    if (entry?.resent) tally.resent += 1;
  };
const owner = fetchWork().evaluator.key;
const tabs = [0, 0, 1].map((index) => new Tab(world, devices[index]).start(fetchWork()));

function type({ desk }) {
  const { task } = desk.view;
  if (!task) return;
  about.set(++last, textOf(task));
  drafted.set(textOf(task), last);
  desk.edit(entered(last));
}

function submit({ desk }) {
  const { task } = desk.view;
  if (!task) return;
  about.set(++last, textOf(task));
  intended.set(textOf(task), last);
  tally[task.answers ? "corrections" : "submissions"] += 1;
  desk.submit(entered(last));
}

// Answers a question and reads the notices. Returns whether there was any.
function attend({ desk, session }) {
  const notices = session.notices.all();
  for (const { id } of notices) {
    refused.add(submitted.get(id));
    session.notices.remove(id);
    tally.notices += 1;
  }
  const { choice } = desk.view;
  if (choice) {
    tally[choice.draft ? "draft_questions" : "questions"] += 1;
    desk.choose(numberOf(choice.mine) > numberOf(choice.theirs) ? "mine" : "theirs");
  }
  return Boolean(choice || notices.length);
}

// It waits for the network, which only later steps move.
function back({ desk }) {
  desk.back().catch(() => {});
}

function reload(tab) {
  if (draw(2)) tab.desk.pause(5);
  tab.close();
  const offline = draw(2) && keptWork(tab.browser, owner);
  tabs[tabs.indexOf(tab)] = new Tab(world, tab.device).start(offline || fetchWork());
}

function checkSaved({ desk, session }) {
  const { task, key } = desk.view;
  const draft = task && key === "edited" && session.drafts.of(task);
  if (!draft || numberOf(draft) <= lastBeforeRestore || savedState(session, desk.view).state !== "saved") return;
  const open = fetchWork().tasks.find((other) => textOf(other) === textOf(task));
  // A submission, even one that came too late, deletes the draft.
  if (open && !intended.has(textOf(task))) assert.ok(open.draft, '"Saved" was shown for a draft that the server lacks');
}

function interrupt(command) {
  for (const request of [...world.requests]) world.fail(request);
  if (!ask(command)) return;
  tally.restores += 1;
  lastBeforeRestore = last;
}

const onRequest = (act) => () => world.requests.length && act(pick(world.requests));
const ACTIONS = [
  [12, type],
  [12, submit],
  [6, back],
  [1, (tab) => tab.desk.view.task?.answers && tab.desk.discard()],
  [6, attend],
  [3, reload],
  [3, (tab) => tab.session.wake()],
  [3, checkSaved],
  [10, (tab) => tab.hearEvents()],
  [2, (tab) => tab.events.splice(0)], // a frozen tab hears nothing
  [10, () => world.pass(pick([0, 1500, 3000, 20_000]))],
  [50, onRequest((request) => world.advance(request))],
  [3, onRequest((request) => world.fail(request))],
  [3, onRequest((request) => world.fail(request, { delayed: true }))],
  [1, () => world.calm(...tabs)],
  [2, () => ask("manage")],
  [0.5, () => ask("back_up")],
  [0.5, () => interrupt("kill")],
  [1, () => interrupt("restore")],
].flatMap(([weight, action]) => Array(2 * weight).fill(action));

for (let step = 0; step < steps; step += 1) {
  await pick(ACTIONS)(pick(tabs));
  await rest();
}

// The network mends, and the evaluator looks at each tab until none has anything to say.
ask("reopen");
for (let busy = true; busy; ) {
  busy = false;
  for (const tab of [...tabs]) {
    tab.session.wake();
    await world.calm(...tabs);
    world.pass(3000);
    await world.calm(...tabs);
    if (attend(tab)) busy = true;
    else if (tab.desk.view.task && (tab.desk.view.kept || tab.desk.view.pending)) {
      assert.equal(tab.desk.view.reason, undefined);
      tab.desk.discard();
      busy = true;
    }
  }
}

const stored = ask("answers");
for (const [text, answer] of stored)
  assert.equal(text, about.get(numberOf({ answers: [answer] })), "An answer is stored against another text");
for (const [text, number] of intended) {
  const counted = stored.filter((row) => row[0] === text && row[2]).map((row) => numberOf({ answers: [row[1]] }));
  assert.ok(counted.length <= 1, "A text has two answers that count");
  if (!refused.has(number)) assert.deepEqual(counted, [number], "The last answer neither counts nor was refused");
}
for (const task of fetchWork().tasks) {
  const text = textOf(task);
  if (task.draft) assert.equal(about.get(numberOf(task.draft)), text, "A draft is stored against another text");
  // In a pool, a restore takes the task from under its draft.
  if (drafted.has(text) && !intended.has(text) && !(pooled && tally.restores))
    assert.equal(numberOf(task.draft ?? {}), drafted.get(text), "The last draft is lost");
}
for (const { session } of tabs) assert.equal(session.unsaved, 0);
ask("finish", tally);
