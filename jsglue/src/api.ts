// The calls, as a thin layer over wasmbuild/internal/service.

import { type Engine, firstStepStream, type NamedBytes, outputStream, replyStream, type Streams } from "./engine.js";
import { TenonError } from "./errors.js";
import type * as results from "./results.js";

/** LLVM IR as text, or the bytes of a .ll or .bc file. */
export type Input = string | Uint8Array | ArrayBuffer;

export interface InputOptions {
  /** What diagnostics call the input. The default is "<input>". */
  name?: string;
}

export type OutputFormat = "text" | "bitcode" | "none";

/** A module as `text`, as `bitcode` or not at all. */
export type Output<F extends OutputFormat> = F extends "text"
  ? { text: string }
  : F extends "bitcode"
    ? { bitcode: Uint8Array<ArrayBuffer> }
    : unknown;

export interface OptOptions<F extends OutputFormat = OutputFormat> extends InputOptions {
  /** A pipeline in LLVM's syntax, such as "coro" or "function(mem2reg,dce)". */
  passes?: string;
  /** The default is "text". */
  output?: F;
  /** Verify neither the input nor the output. */
  disableVerify?: boolean;
  /** Verify after every pass. */
  verifyEach?: boolean;
  /** Fill `remarks`. */
  remarks?: boolean;
  /** Fill `steps`. */
  steps?: boolean;
  /** Leave each step's `text` empty, which saves writing the module after every pass. */
  omitStepText?: boolean;
  /** Write bitcode even if losing the input's ThinLTO summary can change the program. */
  dropSummary?: boolean;
}

/** The module after one pass. */
export interface Step {
  pass: string;
  /** The functions that the pass changed or added. */
  changed: string[];
  text: string;
}

export type OptResult<F extends OutputFormat = "text"> = results.OptReport & { steps: Step[] } & Output<F>;

export interface FunctionOptions extends InputOptions {
  function: string;
}

export interface ExplainOptions extends InputOptions {
  /** Explain only the function with this name, mangled or not. */
  function?: string;
}

export interface FramesOptions extends ExplainOptions {
  /** Explain the frames of coro-split<elide>. */
  elide?: boolean;
}

export interface RegionOptions extends InputOptions {
  /** Pass the inputs in one struct. */
  aggregateArgs?: boolean;
  /** Let a region hold allocas whose address does not outlive it. */
  allowAllocas?: boolean;
  /** Let a region hold va_start, with all use of the arguments. */
  allowVarArgs?: boolean;
  /** What follows the function's name and a dot in each new name. */
  suffix?: string;
}

/** One region, as `function` and `blocks`, or several. */
export type ExtractOptions<F extends OutputFormat = OutputFormat> = RegionOptions & { output?: F } & (
    | results.RegionChoice
    | { regions: results.RegionChoice[] }
  );

export type ExtractResult<F extends OutputFormat = "text"> = results.RegionReport & Output<F>;

/** A module of IR, with what diagnostics call it. */
export interface NamedInput {
  name: string;
  bytes: Input;
}

/** An object, an archive of them, or a shared library. */
export interface LinkInput {
  name: string;
  bytes: Uint8Array | ArrayBuffer;
}

/** A number, or a string such as "0x400000". Results hold strings, which `BigInt()` reads. */
export type Address = number | bigint | string;

export interface LinkOptions {
  /** The address of the first byte. The default is 0x400000. */
  base?: Address;
  /** The symbol to start at. The default is "_start". */
  entry?: string;
  /** Symbols with fixed addresses. */
  define?: Record<string, Address>;
  /** Symbols and sections to keep though nothing refers to them, and to place first. */
  keep?: string[];
  /** What R_ARM_TARGET2 means. The default goes by the objects' build attributes. */
  target2?: "rel" | "abs" | "got-rel";
  /** An executable, which is the default, or a flat image. */
  format?: "elf" | "bin";
  /** Fill `sections`, `symbols`, `members` and `pruned`. The default is true. */
  map?: boolean;
  /** Fill `relocations`. The default is true. */
  relocations?: boolean;
  /** Return only so many `symbols` and `pruned` sections. Handing over a large program's takes longer than linking it. */
  maxRows?: number;
}

export type LinkOutput = results.LinkResult & {
  image: Uint8Array<ArrayBuffer>;
  /** With `maxRows`, the lengths of the whole lists. */
  counts?: { symbols: number; pruned: number };
};

export interface CompileOptions extends InputOptions {
  /** "wasm32-wasi", "x86_64-linux-gnu" or "aarch64-linux-gnu". The default is the module's target, or else the first. */
  target?: string;
  /** The default is 0. Any other runs default<O1>. */
  optLevel?: 0 | 1 | 2 | 3;
  /** A pipeline to run after that, once the coroutines are lowered. */
  passes?: string;
  /** A CPU's name, such as "haswell". The default is the target's baseline. */
  cpu?: string;
  /** Make an object, and link nothing. */
  object?: boolean;
  /** What to link with. A Linux executable needs libc.so.6 among them. */
  libraries?: readonly LinkInput[];

  /** WebAssembly: more features, such as "+simd128,+tail-call". */
  features?: string;
  /** WebAssembly: make a module for its host to call. The default is to if there is no main. */
  reactor?: boolean;
  /** WebAssembly: functions and variables to export. A reactor's default is every function that is not internal. */
  exports?: readonly string[];
  /** WebAssembly: functions that the host gives, as `imports.env` of `run`. */
  imports?: readonly string[];
  /** WebAssembly: the bytes of the stack in memory. The default is 1 MiB. */
  stackSize?: number;
  /** WebAssembly: leave out the names of functions. */
  strip?: boolean;
}

export interface CompileResult {
  /** The module, the object or the executable. */
  bytes: Uint8Array<ArrayBuffer>;
  /** The same bytes, under the name that suits WebAssembly. */
  wasm: Uint8Array<ArrayBuffer>;
  target: string;
  warnings: results.Diagnostic[];
}

export interface ExecutableOptions {
  /** The function to call as main. */
  main?: string;
  /** Let libraries that the program opens see its symbols. */
  exportAll?: boolean;
  /** Folders in which the program looks for its libraries when it starts. */
  runPaths?: readonly string[];
}

export interface Survey {
  functions: results.FunctionSummary[];
  /** Absent if the module defines no function. */
  graph?: results.FlowGraph;
  regions: results.Region[];
}

interface Answer {
  result: unknown;
  streams: Streams;
}

function bytesOf(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw new TypeError("the input must be a string, a Uint8Array or an ArrayBuffer");
}

const named = (inputs: readonly NamedInput[]) => inputs.map(({ name, bytes }) => ({ name, bytes: bytesOf(bytes) }));

function spellAddress(address: Address): string {
  if (typeof address === "number" && !Number.isSafeInteger(address)) {
    throw new RangeError(`the address ${String(address)} is not exact as a number; give a bigint or a string`);
  }
  return String(address);
}

const outputBytes = (streams: Streams) => streams[outputStream]?.slice() ?? new Uint8Array();

const textOf = (bytes?: Uint8Array) => new TextDecoder().decode(bytes);

function outputOf<F extends OutputFormat>(streams: Streams, format?: F): Output<F> {
  if (format === "none") return {} as Output<F>;
  return (format === "bitcode" ? { bitcode: outputBytes(streams) } : { text: textOf(streams[outputStream]) }) as Output<F>;
}

function optResultOf<F extends OutputFormat>({ result, streams }: Answer, format?: F): OptResult<F> {
  const report = result as OptResult<"none">;
  report.steps.forEach((step, i) => (step.text = textOf(streams[firstStepStream + i])));
  return Object.assign(report, outputOf(streams, format));
}

/** Tenon on the calling thread. Every call is synchronous, and throws a TenonError for bad input. */
export class Tenon {
  readonly #engine: Engine;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  #call(call: string, inputs: NamedBytes[], options: object): Answer {
    const streams = this.#engine.call(call, inputs, options);
    const reply = JSON.parse(textOf(streams[replyStream])) as { result: unknown; errors?: results.Diagnostic[] };
    if (reply.errors) throw new TenonError(reply.errors);
    return { result: reply.result, streams };
  }

  #callOn(call: string, input: Input, options: InputOptions = {}, others: readonly NamedInput[] = []) {
    if (typeof options !== "object") throw new TypeError("the options must be an object");
    const { name = "<input>", ...rest } = options;
    return this.#call(call, named([{ name, bytes: input }, ...others]), rest);
  }

  /** Verifies a module, runs passes on it, verifies the result and writes it. */
  opt<F extends OutputFormat = "text">(input: Input, options?: OptOptions<F>): OptResult<F> {
    return optResultOf(this.#callOn("opt", input, options), options?.output);
  }

  /** Joins modules into one, as llvm-link does, and then does what `opt` does. */
  merge<F extends OutputFormat = "text">(inputs: readonly NamedInput[], options: Omit<OptOptions<F>, "name"> = {}): OptResult<F> {
    return optResultOf(this.#call("opt", named(inputs), options), options.output);
  }

  /** Compiles a module to WebAssembly, for `run`, or to machine code for Linux. */
  compile(input: Input, options: CompileOptions = {}): CompileResult {
    if (typeof options !== "object") throw new TypeError("the options must be an object");
    const { libraries, ...rest } = options;
    const { result, streams } = this.#callOn("compile", input, rest, libraries);
    const bytes = outputBytes(streams);
    return { ...(result as CompileResult), bytes, wasm: bytes };
  }

  /** Lists the targets of `compile` that a module's triple allows. With no triple, that is all of them. */
  targets(input: Input, options?: InputOptions): string[] {
    return this.#callOn("targets", input, options).result as string[];
  }

  /** Returns a module's errors and warnings, and nothing for a sound one. */
  verify(input: Input, options?: InputOptions): results.Diagnostic[] {
    return this.#callOn("verify", input, options).result as results.Diagnostic[];
  }

  /** Moves blocks of a function into a function of their own. */
  extract<F extends OutputFormat = "text">(input: Input, options: ExtractOptions<F>): ExtractResult<F> {
    const { result, streams } = this.#callOn("extract", input, options);
    return Object.assign(result as results.RegionReport, outputOf(streams, options.output));
  }

  /** Says what extracting some blocks would take, or why they cannot move. */
  planRegion(input: Input, options: RegionOptions & results.RegionChoice): results.Region {
    return this.#callOn("planRegion", input, options).result as results.Region;
  }

  /** Says what each coroutine keeps in its frame, where, and why. */
  explainFrames(input: Input, options?: FramesOptions): results.FrameReport {
    return this.#callOn("explainFrames", input, options).result as results.FrameReport;
  }

  /** Says what alloc-opt and heap-to-stack would do with each allocation, and why. */
  explainAllocs(input: Input, options?: ExplainOptions): results.AllocReport {
    return this.#callOn("explainAllocs", input, options).result as results.AllocReport;
  }

  /** Says why each loop and cold region would or would not be outlined. */
  explainRegions(input: Input, options?: ExplainOptions): results.RegionReport {
    return this.#callOn("explainRegions", input, options).result as results.RegionReport;
  }

  /** Links objects and archives for x86-64, AArch64 or ARM to one address. */
  link(inputs: readonly LinkInput[], options: LinkOptions = {}): LinkOutput {
    const { base, define = {}, map = true, relocations = true, ...rest } = options;
    const { result, streams } = this.#call(
      "link",
      named(inputs),
      {
        ...rest,
        map,
        relocations,
        base: base === undefined ? undefined : spellAddress(base),
        define: Object.fromEntries(Object.entries(define).map(([symbol, address]) => [symbol, spellAddress(address)])),
      },
    );
    return { ...(result as LinkOutput), image: outputBytes(streams) };
  }

  /** Links objects, archives and shared libraries into a Linux executable. libc.so.6 must be among them. */
  linkExecutable(inputs: readonly LinkInput[], options: ExecutableOptions = {}): { bytes: Uint8Array<ArrayBuffer> } {
    return { bytes: outputBytes(this.#call("linkExecutable", named(inputs), options).streams) };
  }

  /** Lists the functions that a module defines. */
  functions(input: Input, options?: InputOptions): results.FunctionSummary[] {
    return this.#callOn("functions", input, options).result as results.FunctionSummary[];
  }

  /** Returns a function's blocks and edges, with its loops and cold blocks. */
  controlFlow(input: Input, options: FunctionOptions): results.FlowGraph {
    return this.#callOn("controlFlow", input, options).result as results.FlowGraph;
  }

  /** Lists the functions, with the graph and regions of the one that has an IR name, or else of the largest. */
  survey(input: Input, options?: ExplainOptions): Survey {
    return this.#callOn("survey", input, options).result as Survey;
  }

  /** Lists the passes that a pipeline can name. */
  passes(): results.Pass[] {
    return this.#call("passes", [], {}).result as results.Pass[];
  }

  /** Spells C++ and Rust names as their source does, and leaves others alone. */
  demangle(names: readonly string[]): string[] {
    return this.#call("demangle", [], names).result as string[];
  }

  /** Returns the bytes of WebAssembly memory that are held. */
  memorySize(): number {
    return this.#engine.memorySize;
  }
}
