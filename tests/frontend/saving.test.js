// The saving logic against a scripted server. two-devices.js runs it against the real one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { mainAlert, savedState } from "../../evalcore/web/annotation/frame/chrome.js";
import { covers, sameTask } from "../../evalcore/web/annotation/frame/drafts.js";
import { keptWork } from "../../evalcore/web/annotation/frame/session.js";
import { COPY, Shelf } from "../../evalcore/web/annotation/frame/shelf.js";
import { Device, rest, Tab, World } from "./world.js";

const task = (n, text = `text ${n}`) => ({
  assignment: n,
  position: n,
  content: { text },
  shown: { text },
  based_on: [],
  answers: null,
});

async function setUp(count = 3) {
  const server = { tasks: Array.from({ length: count }, (_, n) => task(n + 1)), state: "working", calls: [], done: 0 };
  const work = () => ({ ...server, calls: undefined, evaluator: { id: 1, key: "ana" }, campaign: {}, total: count });
  const routes = {
    work: () => structuredClone({ ...work(), verdict: undefined }),
    earlier: () => ({ tasks: [] }),
    draft: ({ draft }) => ({ draft }),
    signout: () => ({ next: "./" }),
    submit: ({ submissions }) => ({
      acknowledgements: submissions.map(({ id, assignment }) => {
        server.tasks = server.tasks.filter((open) => open.assignment !== assignment);
        server.done += 1;
        return { id, status: "saved", ...server.verdict };
      }),
    }),
  };
  const world = new World((url, body) => {
    const { pathname, searchParams } = new URL(url, "http://server/");
    const call = { route: pathname.slice(5), query: Object.fromEntries(searchParams), body: body && JSON.parse(body) };
    server.calls.push(call);
    const status = server.statuses?.shift();
    return status ? [status, { error: "Refused." }] : [200, routes[call.route](call.body)];
  });
  const device = new Device();
  const open = (first = routes.work()) => new Tab(world, device).start(first);
  const tab = open();
  await world.calm(tab);
  const sent = () => server.calls.flatMap(({ body }) => body?.submissions ?? []);
  return { server, world, device, open, tab, sent, desk: tab.desk, session: tab.session };
}

const state = ({ session, desk }) => savedState(session, desk.view).state;

async function loseConnection(world) {
  world.pass(50);
  await rest();
  for (const request of [...world.requests]) world.fail(request);
  await rest();
}

test("versions and tasks are compared by what they hold", () => {
  assert.deepEqual([covers({ a: 2, b: 1 }, { a: 2 }), covers({ a: 9 }, { b: 1 }), covers({}, {})], [true, false, true]);
  assert.ok(sameTask(task(1), { assignment: 1, shown: { text: "text 1", reference: "shown later" } }));
  assert.ok(!sameTask(task(1), task(1, "another text under the same id")));
});

test("a correction names the answer that it corrects, and follows it even if the clock goes back", async (context) => {
  const { world, tab, desk, sent } = await setUp();
  let now = 2e12;
  context.mock.method(Date, "now", () => --now);
  desk.submit({ answers: ["first"] });
  await loseConnection(world);
  const going = desk.back();
  world.pass(0);
  await going;
  desk.submit({ answers: ["second"] });
  await world.calm(tab);
  const [first, second] = sent();
  assert.deepEqual([first.answers, second.answers, second.based_on], [["first"], ["second"], [first.id]]);
});

test('"Saved" waits until the server has the draft, and is never said of a correction in hand', async () => {
  const { world, tab, desk } = await setUp();
  desk.edit({ answers: ["half"] });
  assert.equal(state(tab), "saving");
  world.pass(3000);
  await loseConnection(world);
  assert.equal(state(tab), "unsaved");
  world.pass(1000);
  await world.calm(tab);
  assert.equal(state(tab), "saved");

  desk.submit({ answers: ["whole"] });
  await Promise.all([desk.back(), world.calm(tab)]);
  desk.edit({ answers: ["better"] });
  assert.equal(state(tab), "pending");
});

test("an older tab follows a newer draft or, if it missed the news, asks", async () => {
  const { world, tab: older, open } = await setUp();
  older.desk.edit({ answers: ["old"] });
  const newer = open();
  newer.desk.edit({ answers: ["new"] });
  older.desk.pause(5);
  await world.calm(older, newer);
  assert.deepEqual(older.desk.view.answers, ["new"]);

  newer.desk.edit({ answers: ["newer"] });
  older.desk.edit({ answers: ["unaware"] });
  const { mine, theirs } = older.desk.view.choice;
  assert.deepEqual([mine.answers, theirs.answers], [["unaware"], ["newer"]]);
  older.desk.choose("theirs");
  await world.calm(older, newer);
  assert.deepEqual([older.desk.view.answers, newer.desk.view.answers], [["newer"], ["newer"]]);
});

test("a draft is not shown for another text that has been given its id", async () => {
  const { server, world, tab, open } = await setUp();
  tab.desk.edit({ answers: ["about text 1"] });
  tab.close();
  server.tasks = [task(1, "restored")];
  assert.equal(open().desk.view.answers, null);
  await world.calm();
});

test("a draft outlasts a restore to a paused round, and is sent again", async () => {
  const { server, world, tab, desk, session } = await setUp();
  desk.edit({ answers: ["half"] });
  session.saveDrafts();
  await world.calm(tab);
  server.calls = [];
  for (const news of [
    { state: "paused", tasks: [] },
    { state: "working", tasks: server.tasks },
  ]) {
    Object.assign(server, news);
    session.wake();
    await world.calm(tab);
  }
  assert.deepEqual(server.calls.find(({ route }) => route === "draft")?.body.draft.answers, ["half"]);
});

test("a server that has lost answers is sent them again, before newer ones", async () => {
  const { server, world, tab, desk, sent } = await setUp();
  desk.submit({ answers: [1] });
  await world.calm(tab);
  server.statuses = [409];
  server.calls = [];
  desk.submit({ answers: [2] });
  await world.calm(tab);
  assert.deepEqual(
    sent().flatMap(({ answers }) => answers),
    [2, 1, 2],
  );
});

test("a reload without a connection has the tasks in hand, and never says that they are all", async () => {
  const { world, tab, desk, open } = await setUp(2);
  desk.submit({ answers: [1] });
  await world.calm(tab);
  tab.close();
  const reloaded = open(keptWork(tab.browser, "ana"));
  assert.deepEqual([reloaded.desk.view.task.assignment, reloaded.session.done], [2, 1]);
  reloaded.desk.submit({ answers: [2] });
  await loseConnection(world);
  assert.equal(reloaded.desk.view.ending, "cut");
  assert.equal(mainAlert(reloaded.session, reloaded.desk.view), null);
});

test("several lost answers make one alert", async () => {
  const { server, world, tab, desk, session } = await setUp();
  server.verdict = { status: "gone", reason: "Restored." };
  for (const answer of [1, 2]) desk.submit({ answers: [answer] });
  await world.calm(tab);
  assert.equal(mainAlert(session, desk.view).text, "2 answers could not be saved. Restored.");
});

test("an idle page renews no lease, and ends when its evaluator is excluded or signed out", async () => {
  const { server, world, tab, desk } = await setUp();
  server.calls = [];
  world.pass(20_000);
  await world.calm(tab);
  assert.deepEqual(
    server.calls.map(({ query }) => query.count),
    ["0"],
  );

  desk.edit({ answers: ["half"] });
  Object.assign(server, { state: "excluded", tasks: [] });
  world.pass(20_000);
  await world.calm(tab);
  assert.equal(desk.view.ending, "excluded");
  server.statuses = [403];
  world.pass(20_000);
  await world.calm(tab);
  assert.deepEqual([desk.view.ending, keptWork(tab.browser, "ana")], ["left", undefined]);
});

test("signing out leaves nothing in the browser that the server has", async () => {
  const { world, device, tab, desk, session } = await setUp();
  desk.submit({ answers: [1] });
  desk.edit({ answers: ["half"] });
  await world.calm(tab);
  await Promise.all([session.signOut(), world.calm(tab)]);
  assert.deepEqual(device.items, {});
});

test("when storage is full, copies make way for answers, and then memory is used", () => {
  const device = new Device();
  const { browser } = new Tab(new World(), device);
  const [copies, answers] = [new Shelf(browser, "another round", COPY), new Shelf(browser, "ana", "outbox")];
  device.room = 200;
  copies.put("work", "w".repeat(120));
  answers.put(1, "a".repeat(120));
  assert.deepEqual([copies.all(), answers.fragile], [[], false]);
  answers.put(2, "b".repeat(120));
  assert.deepEqual([answers.all().length, answers.fragile], [2, true]);
});
