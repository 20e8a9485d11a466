import { compileFetched, type Compiler } from "./load.js";

// Bundlers recognise this form of URL, and copy the file.
export const compile: Compiler = (url) => compileFetched(url ?? new URL("./tenon.wasm", import.meta.url));
