// The caller's side of the worker variant.

import { Tenon } from "./api.js";
import type { ExtractOptions, ExtractResult, Input, OptOptions, OptResult, OutputFormat } from "./api.js";
import { TenonError } from "./errors.js";
import type { Reply, Request } from "./thread.js";

type Promised<T> = { [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<R> : never };

/** Tenon on a thread of its own. It has the same calls, which return promises and run in order. */
export interface TenonWorker extends Promised<Omit<Tenon, "opt" | "extract">> {
  opt<F extends OutputFormat = "text">(input: Input, options?: OptOptions<F>): Promise<OptResult<F>>;
  extract<F extends OutputFormat = "text">(input: Input, options: ExtractOptions<F>): Promise<ExtractResult<F>>;
  /** Stops the call that is running, and rejects it and those that wait with an AbortError. Later calls work. */
  cancel(): void;
  /** Cancels, and frees the thread and its memory. A later call starts another. */
  terminate(): void;
}

/** A host's worker. */
export interface Thread {
  post(request: Request): void;
  /** Says whether the thread should keep the process alive. */
  setBusy?(busy: boolean): void;
  stop(): void;
}

export type Spawn = (onReply: (reply: Reply) => void, onDeath: (error: unknown) => void) => Thread;

interface Call {
  request: Request;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

class Queue {
  #thread?: Thread;
  /** The first is running. */
  readonly #calls: Call[] = [];

  constructor(private readonly spawn: Spawn) {}

  add(request: Request): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#calls.push({ request, resolve, reject }) === 1) this.#runFirst();
    });
  }

  cancel(): void {
    if (this.#calls.length > 0) this.terminate();
  }

  terminate(): void {
    this.#stop();
    for (const call of this.#calls.splice(0)) call.reject(new DOMException("the call was cancelled", "AbortError"));
  }

  #stop(): void {
    this.#thread?.stop();
    this.#thread = undefined;
  }

  #start(): Thread {
    // A thread that was stopped may have a last message on its way.
    const thread: Thread = this.spawn(
      (reply) => {
        if (this.#thread === thread) this.#finish(reply);
      },
      (error) => {
        if (this.#thread !== thread) return;
        this.#stop();
        this.#finish({ error });
      },
    );
    return thread;
  }

  #runFirst(): void {
    const call = this.#calls[0];
    try {
      if (call) (this.#thread ??= this.#start()).post(call.request);
      this.#thread?.setBusy?.(call !== undefined);
    } catch (error) {
      this.#finish({ error });
    }
  }

  #finish(reply: Reply): void {
    const call = this.#calls.shift();
    if ("value" in reply) call?.resolve(reply.value);
    else call?.reject("diagnostics" in reply ? new TenonError(reply.diagnostics) : reply.error);
    this.#runFirst();
  }
}

export async function connect(module: WebAssembly.Module, spawn: Spawn): Promise<TenonWorker> {
  const queue = new Queue(spawn);
  const methods = Object.getOwnPropertyNames(Tenon.prototype).filter((name) => name !== "constructor") as (keyof Tenon)[];
  const worker = {
    ...Object.fromEntries(methods.map((method) => [method, (...args: unknown[]) => queue.add({ module, method, args })])),
    cancel: queue.cancel.bind(queue),
    terminate: queue.terminate.bind(queue),
  } as TenonWorker;
  await worker.memorySize(); // so that a worker that cannot start fails here
  return worker;
}
