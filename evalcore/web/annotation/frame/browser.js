// @ts-check
// The real browser, as the saving logic sees it.

/** @import { Browser, StartData } from "./work.js" */
/** @import { Session } from "./session.js" */

/** @type {Browser} */
export const browser = {
  storage: () => localStorage,
  fetch: (url, options) => fetch(url, options),
  later(action, milliseconds) {
    const timer = setTimeout(action, milliseconds);
    return () => clearTimeout(timer);
  },
  // crypto.randomUUID needs HTTPS, which a team's own network may lack.
  randomId: () =>
    Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36).padStart(7, "0")).join(""),
};

/** Tells a session when another tab or another device may have done something. @param {Session} session */
export function listen(session) {
  addEventListener("storage", ({ key, newValue }) => session.storageChanged(key, newValue));
  for (const type of ["online", "focus"]) addEventListener(type, () => session.wake());
  document.addEventListener("visibilitychange", () => (document.hidden ? session.saveDrafts() : session.wake()));
}

/** @param {StartData} data */
const cacheName = (data) => `evalcore${location.pathname}/${data.campaign}`;

/**
 * Keeps a copy of the page and its code, which worker.js serves when a reload cannot reach the server.
 * Browsers allow this only over HTTPS and on localhost.
 * @param {StartData} data
 */
export async function keepPage(data) {
  if (data.staff || !navigator.serviceWorker) return;
  const wanted = [location.href, new URL(data.code, location.href).href];
  await navigator.serviceWorker.register("annotate-worker.js", { scope: "annotate" });
  const cache = await caches.open(cacheName(data));
  await cache.addAll(wanted);
  for (const request of await cache.keys()) if (!wanted.includes(request.url)) await cache.delete(request);
}
