// The worker variant's entry point for Node, Deno and Bun.

import { Worker } from "node:worker_threads";

import { connect, type Spawn, type TenonWorker } from "./client.js";
import { compile } from "./compile-node.js";
import { moduleOf, type ModuleOptions } from "./load.js";

export type { TenonWorker, WorkerRunOptions } from "./client.js";
export * from "./common.js";

/** Loads Tenon on a thread of its own, which keeps the process alive only during a call. */
export async function loadWorker(options: ModuleOptions = {}): Promise<TenonWorker> {
  const spawn: Spawn = (onMessage, onDeath) => {
    // The process's own flags, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL("./thread-node.js", import.meta.url), { execArgv: [] });
    worker.on("message", onMessage).on("error", onDeath);
    return {
      post: worker.postMessage.bind(worker),
      setBusy(busy) {
        if (busy) worker.ref();
        else worker.unref();
      },
      stop: () => void worker.terminate(),
    };
  };
  return connect(await moduleOf(options, compile), spawn, () => compile(new URL("./tenon-second.wasm", import.meta.url)));
}
