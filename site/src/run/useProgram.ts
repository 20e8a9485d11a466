// Runs a compiled program on a worker of its own, so that an endless loop holds up no other job.

import { useLayoutEffect, useState } from "preact/hooks";
import { loadWorker, type RunResult, type TenonWorker } from "tenon/worker";
import { demangle } from "../demangle";
import { isCancellation } from "../work";

export const maxOutput = 2 ** 20;
const maxMemory = 2 ** 29;

// Output is shown this often. A program that ends sooner replaces the last one's output without a flicker.
const refreshMs = 100;

export interface Run {
  /** Standard output and standard error, in the order of their writing. */
  output: string;
  /** How it ended. It is absent while the program runs. */
  end?: RunResult | "stopped" | Error;
  /** The source names of the trap's functions. */
  names?: string[];
}

let runner: Promise<TenonWorker> | undefined;

/** Starts the worker once, or again after a failure. */
export function runnerReady(): Promise<TenonWorker> {
  return (runner ??= loadWorker().catch((error: unknown) => {
    runner = undefined;
    throw error;
  }));
}

const stop = () => void runner?.then((worker) => worker.cancel()).catch(() => undefined);

async function execute(wasm: Uint8Array<ArrayBuffer>, unwanted: AbortSignal, report: (run: Run) => void): Promise<void> {
  let output = "";
  const timer = setInterval(() => report({ output }), refreshMs);
  try {
    const worker = await runnerReady();
    unwanted.throwIfAborted();
    const end = await worker.run(wasm, { maxOutput, maxMemory, onOutput: (text) => (output += text) });
    const names = await demangle(worker, end.trap?.functions ?? []);
    report({ output, end, names });
  } catch (error) {
    report({ output, end: isCancellation(error) ? "stopped" : (error as Error) });
  } finally {
    clearInterval(timer);
  }
}

/** Runs a program whenever it changes. `run` may be the previous program's, until `isCurrent`. */
export function useProgram(wasm: Uint8Array<ArrayBuffer>) {
  const [attempt, setAttempt] = useState(0);
  const [latest, setLatest] = useState<{ run: Run; wasm: Uint8Array; attempt: number }>();
  useLayoutEffect(() => {
    const unwanted = new AbortController();
    void execute(wasm, unwanted.signal, (run) => unwanted.signal.aborted || setLatest({ run, wasm, attempt }));
    return () => (unwanted.abort(), stop());
  }, [wasm, attempt]);
  const isCurrent = latest?.wasm === wasm && latest.attempt === attempt;
  return { run: latest?.run, isCurrent, stop, again: () => setAttempt(attempt + 1) };
}
