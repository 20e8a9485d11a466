import { readFile } from "node:fs/promises";

import { compileFetched, type Compiler } from "./load.js";

export const compile: Compiler = async (url = new URL("./tenon.wasm", import.meta.url)) => {
  const isPath = typeof url === "string" && !/^[a-z][a-z\d+.-]+:/i.test(url);
  if (!isPath && new URL(url).protocol !== "file:") return compileFetched(url);
  return WebAssembly.compile(await readFile(isPath ? url : new URL(url)));
};
