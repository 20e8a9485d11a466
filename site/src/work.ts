// Runs jobs on Tenon's worker, one at a time, and drops those that a newer one has replaced.

import { signal } from "@preact/signals";
import { loadWorker, type TenonWorker } from "tenon/worker";

let loading: Promise<TenonWorker> | undefined;

/** Loads Tenon once, or again after a failure. */
export function tenonReady(): Promise<TenonWorker> {
  return (loading ??= loadWorker().catch((cause: unknown) => {
    loading = undefined;
    throw new Error("Tenon could not be loaded. Check the connection, and try again.", { cause });
  }));
}

/** Lets the page draw if the job has held it for long, and ends the job if it is no longer wanted. */
export type Pause = () => Promise<void>;

export type Job<T> = (tenon: TenonWorker, pause: Pause) => Promise<T>;

export const running = signal<{ label: string; since: number; cancel(): void }>();

export const isCancellation = (error: unknown) => error instanceof DOMException && error.name === "AbortError";

// Stopping a call costs a new worker, so a call that may be about to end gets this long to do so.
const graceMs = 200;
const sliceMs = 15;

/** Unlike a timer, a message is not slowed when it repeats or when the tab is hidden. */
export function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

function pauser(unwanted: AbortSignal): Pause {
  let resumed = performance.now();
  return async () => {
    if (performance.now() - resumed > sliceMs) {
      await nextTask();
      resumed = performance.now();
    }
    unwanted.throwIfAborted();
  };
}

async function perform<T>(label: string, job: Job<T>, replaced?: AbortSignal): Promise<T> {
  const cancelled = new AbortController();
  const unwanted = AbortSignal.any(replaced ? [cancelled.signal, replaced] : [cancelled.signal]);
  unwanted.throwIfAborted();
  const cancel = () => cancelled.abort();
  let timer: number | undefined;
  const over = new AbortController();
  try {
    running.value = { label: "Loading Tenon", since: performance.now(), cancel };
    const aborted = new Promise<never>((_, reject) =>
      unwanted.addEventListener("abort", () => reject(unwanted.reason as Error), over),
    );
    const tenon = await Promise.race([tenonReady(), aborted]);
    running.value = { label, since: performance.now(), cancel };
    cancelled.signal.addEventListener("abort", () => tenon.cancel(), over);
    replaced?.addEventListener("abort", () => (timer = window.setTimeout(() => tenon.cancel(), graceMs)), over);
    const result = await job(tenon, pauser(unwanted));
    unwanted.throwIfAborted();
    return result;
  } finally {
    over.abort();
    clearTimeout(timer);
    running.value = undefined;
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** Waits until no job is running or waiting. */
export async function jobsDone(): Promise<void> {
  for (let last; last !== queue;) await (last = queue);
}

/** Runs a job after those before it. `label` is shown as its progress. */
export function run<T>(label: string, job: Job<T>, replaced?: AbortSignal): Promise<T> {
  const result = queue.then(() => perform(label, job, replaced));
  queue = result.catch(() => undefined);
  return result;
}
