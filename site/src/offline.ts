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

// A host that takes longer than this is as good as down.
const patienceMs = 3000;

/** Returns the page from the host, so that a new build is noticed, or else the copy that was kept. */
async function page(request: Request): Promise<Response> {
  const copy = await kept("./");
  if (!copy) return fetch(request);
  const fromHost = async () => {
    const response = await fetch(request);
    await response.clone().arrayBuffer(); // a host may also hang halfway
    return response.status >= 500 ? copy : response;
  };
  return Promise.race([fromHost().catch(() => copy), new Promise<Response>((resolve) => setTimeout(resolve, patienceMs, copy))]);
}

const answer = async (request: Request) =>
  request.mode === "navigate" ? page(request) : ((await kept(request)) ?? fetch(request));

worker.addEventListener("install", (event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds().then(() => worker.clients.claim())));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
