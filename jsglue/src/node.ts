// The entry point for Node, Deno and Bun.

import type { Tenon } from "./api.js";
import { compile } from "./compile-node.js";
import { type LoadOptions, loadWith } from "./load.js";

export * from "./common.js";

/** Loads Tenon. One instance serves any number of calls. */
export function load(options: LoadOptions = {}): Promise<Tenon> {
  return loadWith(options, compile);
}
