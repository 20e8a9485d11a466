// The service worker: it keeps every file of one build, so that the page works offline.

/** Written in by vite.config.ts. */
declare const build: { version: string; files: string[] };

// TypeScript cannot hold a page's types and a service worker's in one program.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
};

// Other copies of the page may share the origin, and so its caches.
const family = `tenon ${worker.registration.scope} `;
const cacheName = family + build.version;

async function keepFiles(): Promise<void> {
  const cache = await caches.open(cacheName);
  // Only the page itself has no hash in its name, and so may be stale in the browser's cache.
  await cache.addAll(build.files.map((file) => new Request(file, { cache: file === "./" ? "no-cache" : "default" })));
}

async function dropOlderBuilds(): Promise<void> {
  for (const name of await caches.keys()) {
    if (name.startsWith(family) && name !== cacheName) await caches.delete(name);
  }
}

const kept = (request: Request | string) => caches.match(request, { cacheName, ignoreVary: true });

async function answer(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await kept(request)) ?? fetch(request);
  return fetch(request).catch(async () => (await kept("./")) ?? Response.error());
}

worker.addEventListener("install", (event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds().then(() => worker.clients.claim())));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
