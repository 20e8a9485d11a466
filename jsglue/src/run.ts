// Runs a compiled program on the calling thread.

import { limitMemory, namesOf, pageSize } from "./binary.js";
import { Exit, guestImports } from "./guest.js";

export type StreamName = "stdout" | "stderr";

export interface RunOptions {
  /** The arguments after the program's name. */
  args?: readonly string[];
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
  /** The program's own imports, such as `{ env: { draw } }`. */
  imports?: WebAssembly.Imports;
  /** Gets the exports before any code runs, for imports that read `memory`. */
  onStart?: (exports: WebAssembly.Exports) => void;
  /** Gets the output as it is written. */
  onOutput?: (text: string, stream: StreamName) => void;
  /** The most bytes of output, after which the program is stopped. The default is 16 MiB. */
  maxOutput?: number;
  /** The most bytes of memory. The default is 1 GiB. A program that is given as a WebAssembly.Module can have no limit. */
  maxMemory?: number;
}

/** The abnormal end of a program. */
export interface Trap {
  kind: "stack" | "memory" | "output" | "trap";
  message: string;
  /** The top of the call stack, innermost first. */
  functions: string[];
}

export interface RunResult {
  /** The exit status, or 134 after a trap. */
  status: number;
  stdout: string;
  stderr: string;
  trap?: Trap;
  /** How long the program ran, without the time to compile it. */
  milliseconds: number;
  /** For calling a reactor. A worker's result has none. */
  exports?: WebAssembly.Exports;
}

const statusTrapped = 134;

class TooMuchOutput extends Error {}

/** One of the program's streams. */
class Output {
  #bytes = new Uint8Array(0);
  #size = 0;
  readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  add(bytes: Uint8Array): void {
    if (this.#size + bytes.length > this.#bytes.length) {
      const larger = new Uint8Array(2 * (this.#size + bytes.length));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#bytes.set(bytes, this.#size);
    this.#size += bytes.length;
  }

  get text(): string {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.#bytes.subarray(0, this.#size));
  }
}

function explain(error: unknown, module: WebAssembly.Module, exports: WebAssembly.Exports): Trap | undefined {
  if (!(error instanceof Error)) return undefined;
  const names = namesOf(module);
  const frames = (error.stack ?? "").matchAll(/wasm-function\[([^\]]*)\]/g);
  const functions = Array.from(frames, ([, index = ""]) => names.get(Number(index)) ?? index);
  const trap = (kind: Trap["kind"], message: string) => ({ kind, message, functions });
  if (error instanceof TooMuchOutput) return trap("output", error.message);
  if (/call stack size|too much recursion/i.test(error.message)) return trap("stack", "stack overflow: calls nest too deeply");
  if (!(error instanceof WebAssembly.RuntimeError)) return undefined;
  // The stack in memory starts above address 0, so a pointer that has overflowed is negative.
  if (exports.__stack_pointer instanceof WebAssembly.Global && exports.__stack_pointer.value < 0) {
    return trap("stack", "stack overflow: the stack in memory is full");
  }
  if (functions[0] === "__out_of_memory") return trap("memory", "out of memory");
  return trap("trap", functions[0] === "abort" ? "abort was called" : error.message);
}

async function moduleOf(wasm: BufferSource | WebAssembly.Module, maxMemory?: number): Promise<WebAssembly.Module | undefined> {
  if (wasm instanceof WebAssembly.Module) {
    if (maxMemory !== undefined) throw new TypeError("maxMemory needs the bytes of the program, not a WebAssembly.Module");
    return wasm;
  }
  const bytes = ArrayBuffer.isView(wasm) ? new Uint8Array(wasm.buffer, wasm.byteOffset, wasm.byteLength) : new Uint8Array(wasm);
  const limited = limitMemory(bytes, Math.floor((maxMemory ?? 2 ** 30) / pageSize));
  return limited && WebAssembly.compile(limited);
}

function checkImports(module: WebAssembly.Module, imports: WebAssembly.Imports): void {
  const missing = WebAssembly.Module.imports(module).filter((wanted) => imports[wanted.module]?.[wanted.name] === undefined);
  if (missing.length > 0) {
    throw new TypeError(`the program imports ${missing.map((wanted) => `${wanted.module}.${wanted.name}`).join(", ")}, which \`imports\` lacks`);
  }
}

/**
 * Runs a WASI command, or starts a reactor. The program sees its options, a clock and random numbers, and nothing else.
 * A trap is part of the result. Nothing can stop an endless loop on this thread; the run of "tenon/worker" can.
 */
export async function run(wasm: BufferSource | WebAssembly.Module, options: RunOptions = {}): Promise<RunResult> {
  const { args = [], env = {}, stdin = "", maxOutput = 16 * 2 ** 20, onOutput } = options;
  const outputs = { stdout: new Output(), stderr: new Output() };
  let exports: WebAssembly.Exports = {};
  /** What is left of maxOutput, until the result has been made. */
  let room: number | undefined = maxOutput;
  const host = {
    args: ["program", ...args],
    env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
    stdin: typeof stdin === "string" ? new TextEncoder().encode(stdin) : new Uint8Array(stdin),
    memory: () => (exports.memory as WebAssembly.Memory).buffer,
    print(bytes: Uint8Array, descriptor: number) {
      const [stream, kept] = [descriptor === 2 ? "stderr" : "stdout", bytes.subarray(0, room)] as const;
      if (kept.length > 0) onOutput?.(outputs[stream].decoder.decode(kept, { stream: true }), stream);
      if (room === undefined) return;
      outputs[stream].add(kept);
      room -= kept.length;
      if (kept.length < bytes.length) throw new TooMuchOutput(`the program wrote more than ${String(maxOutput)} bytes`);
    },
  };

  const module = await moduleOf(wasm, options.maxMemory);
  if (!module) {
    const trap: Trap = { kind: "memory", message: "out of memory: the program starts with more than it may have", functions: [] };
    return { status: statusTrapped, stdout: "", stderr: "", trap, milliseconds: 0 };
  }
  const system = { ...guestImports(module, host), ...options.imports?.wasi_snapshot_preview1 };
  const imports = { ...options.imports, wasi_snapshot_preview1: system };
  checkImports(module, imports);
  ({ exports } = await WebAssembly.instantiate(module, imports));
  options.onStart?.(exports);

  let ending: Pick<RunResult, "status" | "trap"> = { status: 0 };
  const start = performance.now();
  try {
    ((exports._start ?? exports._initialize) as (() => void) | undefined)?.();
  } catch (error) {
    const trap = explain(error, module, exports);
    if (!trap && !(error instanceof Exit)) throw error; // an import's own
    ending = error instanceof Exit ? { status: error.status } : { status: statusTrapped, trap };
  }
  const milliseconds = performance.now() - start;
  room = undefined;
  return { ...ending, stdout: outputs.stdout.text, stderr: outputs.stderr.text, milliseconds, exports };
}
