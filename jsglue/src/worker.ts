// The worker variant's entry point for browsers.

import { connect, type TenonWorker } from "./client.js";
import { compile } from "./compile-web.js";
import { moduleOf, type ModuleOptions } from "./load.js";
import type { Reply } from "./thread.js";

export type { TenonWorker } from "./client.js";
export * from "./common.js";

/** Loads Tenon on a thread of its own. */
export async function loadWorker(options: ModuleOptions = {}): Promise<TenonWorker> {
  return connect(await moduleOf(options, compile), (onReply, onDeath) => {
    const worker = new Worker(new URL("./thread-web.js", import.meta.url), { type: "module" });
    worker.onmessage = (event: MessageEvent<Reply>) => {
      onReply(event.data);
    };
    worker.onerror = (event) => {
      onDeath(new Error(`Tenon's worker failed: ${event.message || "it could not be loaded"}`));
    };
    return { post: worker.postMessage.bind(worker), stop: worker.terminate.bind(worker) };
  });
}
