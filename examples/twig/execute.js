// Takes Twig from source text to its output. It is the same in Node and in a tab.

import { loadWorker, TenonError } from "tenon/worker";
import { compile, SourceError } from "./compile.js";

const tenon = await loadWorker();

async function build(source) {
  const { ir, origins } = compile(source);
  try {
    return await tenon.compile(ir, { target: "wasm32-wasi", optLevel: 1, reactor: false });
  } catch (error) {
    if (!(error instanceof TenonError) || error.line === 0) throw error;
    throw new SourceError(origins[error.line - 1], error.diagnostics[0].message);
  }
}

/** Returns the exit status. Any other end is an error. */
export async function execute(source, onOutput) {
  const { wasm } = await build(source);
  const { status, trap } = await tenon.run(wasm, { onOutput, timeout: 10_000, maxOutput: 100_000 });
  if (trap) throw new Error(`${trap.message}, in ${trap.functions[0]}`);
  return status;
}

export const stop = () => tenon.cancel();
