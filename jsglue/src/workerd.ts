// The entry point for Cloudflare's workerd, which compiles only what is imported.

import type { Tenon } from "./api.js";
import { compileFetched, type LoadOptions, loadWith } from "./load.js";
import module from "./tenon.wasm";

export * from "./common.js";

/** Loads Tenon. One instance serves any number of calls. */
export function load(options: LoadOptions = {}): Promise<Tenon> {
  return loadWith(options, (url) => (url ? compileFetched(url) : Promise.resolve(module)));
}
