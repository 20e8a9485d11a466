// The caller's side of the worker variant.

import { Tenon } from "./api.js";
import type { ExtractOptions, ExtractResult, Input, NamedInput, OptOptions, OptResult, OutputFormat } from "./api.js";
import { TenonError } from "./errors.js";
import type { RunOptions, RunResult } from "./run.js";
import type { Message, Reply, Request } from "./thread.js";

type Promised<T> = { [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<R> : never };

/** Functions cannot go to another thread, so a program there has no imports of its own. */
export interface WorkerRunOptions extends Omit<RunOptions, "imports" | "onStart"> {
  /** Milliseconds after which the program is stopped, and the call is rejected with a TimeoutError. */
  timeout?: number;
}

/** Tenon on a thread of its own. It has the same calls, which return promises and run in order. */
export interface TenonWorker extends Promised<Omit<Tenon, "opt" | "merge" | "extract">> {
  opt<F extends OutputFormat = "text">(input: Input, options?: OptOptions<F>): Promise<OptResult<F>>;
  merge<F extends OutputFormat = "text">(inputs: readonly NamedInput[], options?: Omit<OptOptions<F>, "name">): Promise<OptResult<F>>;
  extract<F extends OutputFormat = "text">(input: Input, options: ExtractOptions<F>): Promise<ExtractResult<F>>;
  /** Runs a compiled program, which `cancel` can stop. */
  run(wasm: BufferSource | WebAssembly.Module, options?: WorkerRunOptions): Promise<RunResult>;
  /** Fetches tenon-second.wasm now, so that the first call that needs it neither waits nor starts again. */
  preload(): Promise<void>;
  /** Stops the call that is running, and rejects it and those that wait with an AbortError. Later calls work. */
  cancel(): void;
  /** Cancels, and frees the thread and its memory. A later call starts another. */
  terminate(): void;
}

/** A host's worker. */
export interface Thread {
  post(request: Request, moved: ArrayBuffer[]): void;
  /** Says whether the thread should keep the process alive. */
  setBusy?(busy: boolean): void;
  stop(): void;
}

export type Spawn = (onMessage: (message: Message) => void, onDeath: (error: unknown) => void) => Thread;

const longestTimer = 2 ** 31 - 1;

/** Copies arguments, and lists the new buffers. structuredClone would copy all of a view's buffer, and none of a shared one. */
function snapshot(value: unknown, buffers: ArrayBuffer[]): unknown {
  const listed = (buffer: ArrayBuffer) => (buffers.push(buffer), buffer);
  if (ArrayBuffer.isView(value)) return new Uint8Array(listed(new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice().buffer));
  if (value instanceof ArrayBuffer) return listed(value.slice(0));
  if (Array.isArray(value)) return value.map((member) => snapshot(member, buffers));
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, snapshot(member, buffers)]));
}

interface Call extends Pick<WorkerRunOptions, "onOutput" | "timeout"> {
  request: Request;
  /** Those of the request's arguments, which nobody else holds. */
  buffers: ArrayBuffer[];
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

class Queue {
  #thread?: Thread;
  /** The first is running. */
  readonly #calls: Call[] = [];
  #timer?: ReturnType<typeof setTimeout>;
  #second?: WebAssembly.Module;
  #fetching?: Promise<WebAssembly.Module>;

  constructor(
    private readonly spawn: Spawn,
    private readonly fetchSecond: () => Promise<WebAssembly.Module>,
  ) {}

  add(request: Request, watchers: Pick<Call, "onOutput" | "timeout"> = {}): Promise<unknown> {
    return new Promise((resolve, reject) => {
      // The call may wait, or be sent twice, and the caller is free to change its arguments meanwhile.
      const buffers: ArrayBuffer[] = [];
      const call = { ...watchers, request: { ...request, args: snapshot(request.args, buffers) as unknown[] }, buffers, resolve, reject };
      if (this.#calls.push(call) === 1) this.#runFirst();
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
    clearTimeout(this.#timer);
    this.#thread?.stop();
    this.#thread = undefined;
  }

  #start(): Thread {
    // A thread that was stopped may have a last message on its way.
    const thread: Thread = this.spawn(
      (message) => {
        if (this.#thread === thread) this.#receive(message);
      },
      (error) => {
        if (this.#thread === thread) this.#abandon(error);
      },
    );
    return thread;
  }

  #runFirst(): void {
    const call = this.#calls[0];
    try {
      // A call that has the second module is never sent again, so its buffers can move without another copy.
      if (call) (this.#thread ??= this.#start()).post({ ...call.request, second: this.#second }, this.#second ? call.buffers : []);
      if (call?.timeout !== undefined) {
        const error = new DOMException(`the program ran for more than ${String(call.timeout)} ms`, "TimeoutError");
        this.#timer = setTimeout(this.#abandon.bind(this, error), Math.min(call.timeout, longestTimer));
      }
      this.#thread?.setBusy?.(call !== undefined);
    } catch (error) {
      this.#finish({ error });
    }
  }

  #receive(message: Message): void {
    const call = this.#calls[0];
    if ("output" in message) {
      for (const piece of message.output) call?.onOutput?.(...piece);
    } else if ("needsSecond" in message) {
      void this.#retryWithSecond(call);
    } else {
      this.#finish(message);
    }
  }

  async preload(): Promise<void> {
    try {
      this.#second = await (this.#fetching ??= this.fetchSecond());
    } catch (error) {
      this.#fetching = undefined; // the next call tries again
      throw error;
    }
  }

  async #retryWithSecond(call?: Call): Promise<void> {
    try {
      await this.preload();
      if (this.#calls[0] === call) this.#runFirst();
    } catch (error) {
      if (this.#calls[0] === call) this.#finish({ error });
    }
  }

  /** Fails the running call, and goes on with the others on a new thread. */
  #abandon(error: unknown): void {
    this.#stop();
    this.#finish({ error });
  }

  #finish(reply: Reply): void {
    clearTimeout(this.#timer);
    const call = this.#calls.shift();
    if ("value" in reply) call?.resolve(reply.value);
    else call?.reject("diagnostics" in reply ? new TenonError(reply.diagnostics) : reply.error);
    this.#runFirst();
  }
}

export async function connect(module: WebAssembly.Module, spawn: Spawn, fetchSecond: () => Promise<WebAssembly.Module>): Promise<TenonWorker> {
  const queue = new Queue(spawn, fetchSecond);
  const methods = Object.getOwnPropertyNames(Tenon.prototype).filter((name) => name !== "constructor") as (keyof Tenon)[];
  const worker = {
    ...Object.fromEntries(methods.map((method) => [method, (...args: unknown[]) => queue.add({ module, method, args })])),
    run: (wasm: unknown, { onOutput, timeout, ...options }: WorkerRunOptions = {}) =>
      queue.add({ module, method: "run", args: [wasm, options], streams: onOutput !== undefined }, { onOutput, timeout }),
    preload: queue.preload.bind(queue),
    cancel: queue.cancel.bind(queue),
    terminate: queue.terminate.bind(queue),
  } as TenonWorker;
  await worker.memorySize(); // so that a worker that cannot start fails here
  return worker;
}
