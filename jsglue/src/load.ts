// What every host's entry point shares.

import { Tenon } from "./api.js";
import { Engine, type GoRuntime } from "./engine.js";

export interface ModuleOptions {
  /** tenon.wasm, compiled or as bytes. */
  module?: WebAssembly.Module | BufferSource;
  /** Where tenon.wasm is. The default is the package's own copy. */
  url?: string | URL;
}

export interface LoadOptions extends ModuleOptions {
  /** The class from Go's wasm_exec.js, when `module` or `url` gives tenon-js.wasm. */
  Go?: new () => GoRuntime;
}

/** A host's way to compile the file at a URL, or the package's own. */
export type Compiler = (url?: string | URL) => Promise<WebAssembly.Module>;

export async function compileFetched(url: string | URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${String(url)}: status ${String(response.status)}`);
  // Streaming needs the right media type, which not every static host sends.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

export async function moduleOf({ module, url }: ModuleOptions, compile: Compiler): Promise<WebAssembly.Module> {
  if (module === undefined) return compile(url);
  return module instanceof WebAssembly.Module ? module : WebAssembly.compile(module);
}

export async function loadWith(options: LoadOptions, compile: Compiler): Promise<Tenon> {
  return new Tenon(await Engine.start(await moduleOf(options, compile), options.Go));
}
