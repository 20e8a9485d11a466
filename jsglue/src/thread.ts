// The worker's side of the worker variant.

import { Tenon } from "./api.js";
import { Engine, SecondNeeded } from "./engine.js";
import { TenonError } from "./errors.js";
import type { Diagnostic } from "./results.js";
import { run, type RunOptions, type RunResult, type StreamName } from "./run.js";

export interface Request {
  module: WebAssembly.Module;
  second?: WebAssembly.Module;
  method: keyof Tenon | "run";
  args: unknown[];
  /** Send a program's output as it comes. */
  streams?: boolean;
}

// Cloning an error would lose its class and fields.
export type Reply = { value: unknown } | { diagnostics: Diagnostic[] } | { error: unknown };

export type Piece = [text: string, stream: StreamName];

/** A request gets any amount of output, and then a reply or a wish to be sent again with the second module. */
export type Message = Reply | { output: Piece[] } | { needsSecond: true };

type Post = (message: Message) => void;

// So many writes are sent one by one. After that they are joined, as messages could come faster than a page takes them.
const separateWrites = 1000;
const millisecondsPerMessage = 10;

async function runProgram(wasm: BufferSource, options: RunOptions, post?: Post): Promise<RunResult> {
  const pieces: Piece[] = [];
  let [allowance, lastTime] = [separateWrites, performance.now()];
  const onOutput = (text: string, stream: StreamName) => {
    const [last, now] = [pieces.at(-1), performance.now()];
    if (last?.[1] === stream) last[0] += text;
    else pieces.push([text, stream]);
    [allowance, lastTime] = [Math.min(separateWrites, allowance + (now - lastTime) / millisecondsPerMessage), now];
    if (allowance < 1) return;
    allowance--;
    post?.({ output: pieces.splice(0) });
  };
  const result = await run(wasm, { ...options, onOutput: post && onOutput });
  if (pieces.length > 0) post?.({ output: pieces });
  delete result.exports;
  return result;
}

let engine: Engine | undefined;

async function reply({ module, second, method, args, streams }: Request, post: Post): Promise<Message> {
  try {
    if (method === "run") return { value: await runProgram(args[0] as BufferSource, args[1] as RunOptions, streams ? post : undefined) };
    engine ??= await Engine.start(module);
    engine.second ??= second;
    return { value: (new Tenon(engine) as unknown as Record<keyof Tenon, (...args: unknown[]) => unknown>)[method](...args) };
  } catch (error) {
    if (error instanceof SecondNeeded) return { needsSecond: true };
    return error instanceof TenonError ? { diagnostics: error.diagnostics } : { error };
  }
}

/** Answers a request. They come one at a time. */
export function answer(request: Request, post: Post): void {
  void reply(request, post).then(post);
}
