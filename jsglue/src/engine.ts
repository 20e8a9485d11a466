// Owns the WebAssembly instance: moves bytes in and out, and replaces the instance when it dies.

import { failure } from "./errors.js";
import { wasiImports } from "./wasi.js";

/** The most bytes that the inputs of one call may hold. */
export const maxInputSize = 256 * 2 ** 20;

// WebAssembly memory never shrinks, so an instance that grew past this is given up after its call.
const largestKeptMemory = 2 ** 30;

/** An instance of the class `Go` from Go's wasm_exec.js. */
export interface GoRuntime {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
  exit: (status: number) => void;
}

export interface NamedBytes {
  name: string;
  bytes: Uint8Array;
}

/** What was written to each stream of an answer. The next call overwrites it. */
export type Streams = (Uint8Array<ArrayBuffer> | undefined)[];

/** Collects the pieces of a stream. It is used again, as fresh memory costs more than the copying. */
class Sink {
  #bytes = new Uint8Array();
  #length = 0;

  write(piece: Uint8Array): void {
    const end = this.#length + piece.length;
    if (end > this.#bytes.length) {
      const written = this.#bytes.subarray(0, this.#length);
      this.#bytes = new Uint8Array(Math.max(end, 2 * this.#length));
      this.#bytes.set(written);
    }
    this.#bytes.set(piece, this.#length);
    this.#length = end;
  }

  drain(): Uint8Array<ArrayBuffer> {
    const written = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return written;
  }
}

// wasmbuild/internal/service has the same numbers.
export const replyStream = 0;
export const outputStream = 1;
export const firstStepStream = 2;

interface Exports {
  memory?: WebAssembly.Memory;
  /** The name under GOOS=js. */
  mem: WebAssembly.Memory;
  _initialize(): void;
  reserve(size: number): number;
  serve(requestSize: number): void;
}

/** What a call throws that needs tenon-second.wasm, if the engine has only tenon-first.wasm. */
export class SecondNeeded extends Error {
  constructor() {
    super("this call needs more than tenon-first.wasm; load tenon.wasm");
  }
}

/** One life of the Go program. */
class Program {
  readonly imports: WebAssembly.Imports;
  lastWords = "";
  #exports!: Exports;
  readonly #sinks: (Sink | undefined)[] = [];

  constructor(
    module: WebAssembly.Module,
    second: () => WebAssembly.Module | undefined,
    private readonly go?: GoRuntime,
  ) {
    const write = (stream: number, start: number, size: number) => {
      (this.#sinks[stream] ??= new Sink()).write(new Uint8Array(this.memory, start >>> 0, size));
    };
    const print = (bytes: Uint8Array) => {
      if (this.lastWords.length < 4096) this.lastWords += new TextDecoder().decode(bytes);
    };
    const system = go?.importObject ?? {
      wasi_snapshot_preview1: wasiImports(module, { memory: () => this.memory, print }),
    };
    // The second puts its functions in the table of the first.
    const loadSecond = () => {
      const rest = second();
      if (!rest) throw new SecondNeeded();
      new WebAssembly.Instance(rest, { first: this.#exports as unknown as WebAssembly.ModuleImports });
    };
    this.imports = { ...system, tenon: { write, loadSecond } };
  }

  get memory(): ArrayBuffer {
    return (this.#exports.memory ?? this.#exports.mem).buffer;
  }

  start(instance: WebAssembly.Instance): this {
    this.#exports = instance.exports as unknown as Exports;
    if (this.go) void this.go.run(instance);
    else this.#exports._initialize();
    return this;
  }

  serve(request: Uint8Array, inputs: NamedBytes[], inputSize: number): Streams {
    let at = this.#exports.reserve(request.length + inputSize) >>> 0;
    for (const bytes of [request, ...inputs.map((input) => input.bytes)]) {
      new Uint8Array(this.memory).set(bytes, at);
      at += bytes.length;
    }
    this.#exports.serve(request.length);
    const streams = this.#sinks.map((sink) => sink?.drain());
    this.#sinks.splice(firstStepStream);
    return streams;
  }
}

export class Engine {
  /** tenon-second.wasm, if the module is tenon-first.wasm and that has been fetched. */
  second?: WebAssembly.Module;
  #program?: Program;
  /** A browser's main thread cannot wait for an instance this large, so there the next is made ahead. */
  #spare?: Program;

  private constructor(
    private readonly module: WebAssembly.Module,
    private readonly Go?: new () => GoRuntime,
  ) {}

  static async start(module: WebAssembly.Module, Go?: new () => GoRuntime): Promise<Engine> {
    const engine = new Engine(module, Go);
    engine.#program = await engine.#startLater();
    await engine.#makeSpare();
    return engine;
  }

  get memorySize(): number {
    return this.#program?.memory.byteLength ?? 0;
  }

  #newProgram(): Program {
    return new Program(this.module, () => this.second, this.Go && new this.Go());
  }

  async #startLater(): Promise<Program> {
    const program = this.#newProgram();
    return program.start(await WebAssembly.instantiate(this.module, program.imports));
  }

  async #makeSpare(): Promise<void> {
    if ("document" in globalThis) this.#spare = await this.#startLater();
  }

  #startNow(): Program {
    const spare = this.#spare;
    this.#spare = undefined;
    this.#makeSpare().catch(() => undefined); // the call that needs it tries again
    if (spare) return spare;
    const program = this.#newProgram();
    return program.start(new WebAssembly.Instance(this.module, program.imports));
  }

  call(call: string, inputs: NamedBytes[], options: object): Streams {
    const file = inputs.length === 1 ? (inputs[0]?.name ?? "") : "";
    const size = inputs.reduce((sum, input) => sum + input.bytes.length, 0);
    if (size > maxInputSize) {
      const limit = `${String(maxInputSize / 2 ** 20)} MiB`;
      throw failure(file, `the input has ${String(size)} bytes, and WebAssembly takes ${limit}; the native build takes more`);
    }
    const sizes = inputs.map(({ name, bytes }) => ({ name, size: bytes.length }));
    const request = new TextEncoder().encode(JSON.stringify({ call, inputs: sizes, options }));

    // An instance that traps goes on answering, wrongly, so it is kept only if it returns.
    const program = this.#program ?? this.#startNow();
    this.#program = undefined;
    try {
      const streams = program.serve(request, inputs, size);
      if (program.memory.byteLength <= largestKeptMemory) this.#program = program;
      return streams;
    } catch (cause) {
      if (cause instanceof SecondNeeded) throw cause;
      const message = program.lastWords.includes("out of memory")
        ? "out of memory: the job is too large for this WebAssembly host; the native build takes more"
        : `internal error: ${String(cause)}\n${program.lastWords}`.trimEnd();
      throw failure(file, message, { cause });
    }
  }
}
