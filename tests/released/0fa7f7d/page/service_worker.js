/// <reference lib="webworker" />
// Served as worker.js. It keeps one whole release of the page, and answers from that without
// asking the network, which may stall. The browser finds a new release by this file's changing.

/** @type {{ folder: string, files: string[] }} */
const release = JSON.parse("{release}");
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PREFIX = `yatzy ${scope} `;
const CACHE = PREFIX + release.folder;

async function install() {
  await (await caches.open(CACHE)).addAll(release.files);
  await worker.skipWaiting();
}

/** The release before this one stays, since a page that is still open may need its data. */
async function activate() {
  const names = await caches.keys();
  const earlier = names.filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all([...earlier.slice(0, -1), "yatzy-page"].map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * @param {Request} request
 * @param {string} path within the scope
 */
async function answer(request, path) {
  const own = await caches.open(CACHE);
  if (path.startsWith("static/")) {
    return (await own.match(path, { ignoreVary: true })) ?? (await caches.match(path, { ignoreVary: true })) ?? fetch(request);
  }
  // Some hosts redirect page.html, and a browser refuses such a response for a page as it is.
  const page = await own.match(`${release.folder}page.html`, { ignoreVary: true });
  return page ? new Response(page.body, { headers: page.headers }) : fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  const path = url.slice(scope.length).replace(/[?#].*/, "");
  const isOwn = ["", "index.html"].includes(path) || (path.startsWith("static/") && !path.startsWith("static/viewer/"));
  if (method === "GET" && url.startsWith(scope) && isOwn) event.respondWith(answer(event.request, path));
});
