// Stand-ins for time, the network and browsers, in which the real saving logic runs one controlled step at a time.

import { connect } from "../../evalcore/web/annotation/frame/api.js";
import { Desk } from "../../evalcore/web/annotation/frame/desk.js";
import { Session } from "../../evalcore/web/annotation/frame/session.js";

// Lets every promise that can settle do so.
export const rest = () => new Promise(setImmediate);

// One browser's localStorage, which holds at most `room` characters.
export class Device {
  tabs = new Set();
  items = {};
  room = Number.POSITIVE_INFINITY;
  onwrite = () => {};

  storageFor(writer) {
    const write = (key, value) => {
      if ((this.items[key] ?? null) === value) return;
      if (value && JSON.stringify({ ...this.items, [key]: value }).length > this.room)
        throw new Error("Storage is full");
      if (value === null) delete this.items[key];
      else this.items[key] = value;
      this.onwrite(key, value);
      for (const tab of this.tabs) if (tab !== writer) tab.events.push([key, value]);
    };
    const methods = {
      getItem: (key) => this.items[key] ?? null,
      setItem: write,
      removeItem: (key) => write(key, null),
    };
    return new Proxy(this.items, { get: (_, name) => methods[name] });
  }
}

export class Tab {
  // Changes to storage by other tabs, which this one has not been told of yet.
  events = [];

  constructor(world, device) {
    const storage = device.storageFor(this);
    this.world = world;
    this.device = device;
    this.browser = {
      storage: () => storage,
      fetch: (url, { body }) =>
        new Promise((resolve, reject) => world.requests.push({ tab: this, url, body, resolve, reject })),
      later: (action, delay) => {
        const timer = { tab: this, action, at: world.now + delay };
        world.timers.add(timer);
        return () => world.timers.delete(timer);
      },
      randomId: () => `id-${String(++world.made).padStart(8, "0")}`,
    };
  }

  start(work) {
    this.device.tabs.add(this);
    this.session = new Session(
      this.browser,
      connect(this.browser, { campaign: 1, evaluator: work.evaluator.id }),
      work,
    );
    this.desk = new Desk(this.session);
    this.desk.update();
    this.session.sync();
    return this;
  }

  hearEvents() {
    for (const [key, value] of this.events.splice(0)) this.session.storageChanged(key, value);
  }

  // What it has sent may still reach the server.
  close() {
    this.device.tabs.delete(this);
    for (const timer of this.world.timers) if (timer.tab === this) this.world.timers.delete(timer);
    for (const request of this.world.requests) if (request.tab === this) request.resolve = request.reject = () => {};
  }
}

export class World {
  now = 0;
  made = 0;
  timers = new Set();
  requests = [];

  // `server(url, body)` returns a status and some JSON.
  constructor(server) {
    this.server = server;
  }

  // Takes a request to the server or, if it has been there, its reply back.
  advance(request) {
    if (!request.reply) {
      request.reply = this.server(request.url, request.body);
      return;
    }
    const [status, json] = request.reply;
    this.requests.splice(this.requests.indexOf(request), 1);
    request.resolve({ ok: status === 200, status, json: async () => json });
  }

  // The browser gives up. A request that is only `delayed` still reaches the server later.
  fail(request, { delayed = false } = {}) {
    request.reject(new TypeError("The network failed"));
    if (!delayed) this.requests.splice(this.requests.indexOf(request), 1);
  }

  pass(milliseconds) {
    this.now += milliseconds;
    for (const timer of [...this.timers]) if (timer.at <= this.now && this.timers.delete(timer)) timer.action();
  }

  // Delivers everything in order, until nothing is on its way.
  async calm(...tabs) {
    for (let turns = 0; turns < 10_000; turns += 1) {
      for (const tab of tabs) tab.hearEvents();
      this.pass(50);
      await rest();
      if (this.requests.length) this.advance(this.requests[0]);
      else if (!tabs.some((tab) => tab.events.length)) return;
    }
    throw new Error("The browsers never stop talking.");
  }
}
