// Opens the screen on what an earlier release left in localStorage, for tests/upgrade/test_browsers.py.

import { savedState } from "../../evalcore/web/annotation/frame/chrome.js";
import { ask, server } from "./remote.js";
import { Device, Tab, World } from "./world.js";

for (const [evaluator, items] of Object.entries(ask("storage"))) {
  const [world, device] = [new World(server), new Device()];
  Object.assign(device.items, items);
  const tab = new Tab(world, device).start(server(`api/work?evaluator=${evaluator}`)[1]);
  await world.calm(tab);
  const { session, desk } = tab;
  const { state } = savedState(session, desk.view);
  ask("finish", evaluator, { state, notices: session.notices.all(), on_screen: desk.view.answers });
}
