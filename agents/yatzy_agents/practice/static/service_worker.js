/// <reference lib="webworker" />
// Served as worker.js. It keeps one whole release of the page, and answers from that without
// asking the network, which may stall. The browser finds a new release by this file's changing.

/**
 * Each script has its SHA-256, and any other file null.
 * @type {{ folder: string, files: Record<string, string | null> }}
 */
const release = JSON.parse("{release}");
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PREFIX = `yatzy ${scope} `;
const CACHE = PREFIX + release.folder;
const PAGE = `${release.folder}page.html`;

/**
 * A host may send half a file, or a page of its own in a file's place. It may also add to a page,
 * shrink a picture or change the ends of lines, and that does no harm.
 * @param {string} path
 * @param {Response} response
 */
async function isSound(path, response) {
  if (!response.ok) return false;
  if (/\.(png|svg)$/.test(path)) return true;
  if (path.endsWith(".json")) return response.clone().json().then(() => true, () => false);
  const text = await response.clone().text();
  if (path === PAGE) return text.includes(release.folder) && text.includes("</html>");
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text.replaceAll("\r", "")));
  return btoa(String.fromCharCode(...new Uint8Array(digest))) === release.files[path];
}

/**
 * A file of this release. If the copy is lost or wrong, it is fetched and kept anew.
 * @param {string} path
 */
async function soundCopy(path) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(path, { ignoreVary: true });
  if (kept && (await isSound(path, kept))) return kept;
  for (const mode of /** @type {const} */ (["default", "reload"])) { // the browser's own cache may be wrong too
    const fetched = await fetch(path, { cache: mode });
    if (!(await isSound(path, fetched))) continue;
    await cache.put(path, fetched.clone());
    return fetched;
  }
  throw new Error(`${path} is not this release's`);
}

const keepAll = () => Promise.all(Object.keys(release.files).map(soundCopy));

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
  const isKept = path in release.files || (path.startsWith(release.folder) && path.endsWith(".json")); // the tables of other rules
  const own = isKept ? await soundCopy(path).catch(() => undefined) : await caches.match(path, { ignoreVary: true });
  // Some hosts redirect page.html, and a browser refuses such a response for a page as it is.
  return own ? new Response(own.body, { headers: own.headers }) : fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(keepAll().then(() => worker.skipWaiting())));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => event.waitUntil(keepAll().catch(() => {})));
worker.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  const path = url.slice(scope.length).replace(/[?#].*/, "");
  const isPage = ["", "index.html"].includes(path);
  const isOwn = isPage || (path.startsWith("static/") && !path.startsWith("static/viewer/"));
  if (method === "GET" && url.startsWith(scope) && isOwn) event.respondWith(answer(event.request, isPage ? PAGE : path));
});
