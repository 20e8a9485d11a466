// The worker variant's entry point for browsers.

import { connect, type Spawn, type TenonWorker } from "./client.js";
import { compileFetched, moduleOf, type ModuleOptions } from "./load.js";
import type { Message } from "./thread.js";

export type { TenonWorker, WorkerRunOptions } from "./client.js";
export * from "./common.js";

const spawn: Spawn = (onMessage, onDeath) => {
  const worker = new Worker(new URL("./thread-web.js", import.meta.url), { type: "module" });
  worker.onmessage = (event: MessageEvent<Message>) => {
    onMessage(event.data);
  };
  worker.onerror = (event) => {
    onDeath(new Error(`Tenon's worker failed: ${event.message || "it could not be loaded"}`));
  };
  return { post: worker.postMessage.bind(worker), stop: worker.terminate.bind(worker) };
};

/** Loads Tenon on a thread of its own. By default it fetches only a first file, and the rest when a call needs it. */
export async function loadWorker(options: ModuleOptions = {}): Promise<TenonWorker> {
  // Bundlers recognise this form of URL, and copy the files.
  const first = await moduleOf(options, (url) => compileFetched(url ?? new URL("./tenon-first.wasm", import.meta.url)));
  return connect(first, spawn, () => compileFetched(new URL("./tenon-second.wasm", import.meta.url)));
}
