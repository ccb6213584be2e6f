// Keeps a copy of the page's files, so that the installed app opens while the server is away.
// The network always comes first, and games are never cached.
const CACHE = "yatzy-page";

async function fromNetworkOrCache(request) {
  const cache = await caches.open(CACHE);
  const address = request.url.replace(/[?#].*/, ""); // with no headers, so that one copy serves all
  const response = await fetch(request).catch(() => Response.error());
  if (response.status === 200) await cache.put(address, response.clone()).catch(() => {});
  const isDown = response.type === "error" || response.status >= 500; // a proxy answers for a server that is away
  return (isDown && (await cache.match(address, { ignoreVary: true }))) || response;
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && (pathname.endsWith("/") || pathname.includes("/static/"))) {
    event.respondWith(fromNetworkOrCache(event.request));
  }
});
// The first visit loads its files before this worker runs, so the page sends their list.
self.addEventListener("message", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(event.data)).catch(() => {}));
});
