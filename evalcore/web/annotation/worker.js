// @ts-check
// The service worker: when a reload cannot reach the server, it gets the copy that `keepPage` made.

const PATIENCE_MS = 4000;

/** @param {Request} request */
const copyOf = (request) => caches.match(request, { ignoreVary: true });

/** @param {Request} request */
async function page(request) {
  const asking = fetch(request);
  const slow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  /** @type {Response | undefined} */
  const reply = await Promise.race([asking.catch(() => {}), slow]);
  return reply && reply.status < 500 ? reply : ((await copyOf(request)) ?? asking);
}

addEventListener("fetch", (event) => {
  const fetching = /** @type {Event & {request: Request, respondWith(reply: Promise<Response>): void}} */ (event);
  const { request } = fetching;
  if (request.mode === "navigate") fetching.respondWith(page(request));
  else if (request.url.endsWith("/screen.js"))
    fetching.respondWith(copyOf(request).then((copy) => copy ?? fetch(request)));
});
