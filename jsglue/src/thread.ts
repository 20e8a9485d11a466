// The worker's side of the worker variant.

import { Tenon } from "./api.js";
import { Engine } from "./engine.js";
import { TenonError } from "./errors.js";
import type { Diagnostic } from "./results.js";

export interface Request {
  module: WebAssembly.Module;
  method: keyof Tenon;
  args: unknown[];
}

// Cloning an error would lose its class and fields.
export type Reply = { value: unknown } | { diagnostics: Diagnostic[] } | { error: unknown };

let tenon: Tenon | undefined;

/** Answers a request. They come one at a time. */
export async function answer({ module, method, args }: Request): Promise<Reply> {
  try {
    tenon ??= new Tenon(await Engine.start(module));
    return { value: (tenon as unknown as Record<keyof Tenon, (...args: unknown[]) => unknown>)[method](...args) };
  } catch (error) {
    return error instanceof TenonError ? { diagnostics: error.diagnostics } : { error };
  }
}
