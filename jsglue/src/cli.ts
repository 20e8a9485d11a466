#!/usr/bin/env node
// Runs the wasip1 command line on the whole file system.

import { readFileSync } from "node:fs";
import { parse, relative, sep } from "node:path";
import { setFlagsFromString } from "node:v8";

// Without this, node:wasi crashes once the module's memory has grown (nodejs/node#53087).
setFlagsFromString("--no-turbo-fast-api-calls");
// It also warns that it is experimental, which would mix with the diagnostics.
process.removeAllListeners("warning");

const exclusive = 4; // the flag of path_open that only a temporary output has

/** Holds signals back until the command ends, since it cannot hear them and would leave its temporary file. */
function deferSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.kill(process.pid, signal));
  // A listener alone does not make the event loop turn again.
  setImmediate(() => setImmediate(() => undefined));
}

async function main(): Promise<number> {
  const { WASI } = await import("node:wasi");
  const { root } = parse(process.cwd());
  const wasi = new WASI({
    version: "preview1",
    args: ["tenon", ...process.argv.slice(2)],
    env: { PWD: `/${relative(root, process.cwd()).replaceAll(sep, "/")}` },
    preopens: { "/": root },
    returnOnExit: true,
  });
  const calls = wasi.wasiImport as { path_open: (...args: unknown[]) => number };
  const path_open = (...args: unknown[]) => {
    if (Number(args[4]) & exclusive) deferSignals();
    return calls.path_open(...args);
  };
  const bytes = readFileSync(new URL("./tenon-cli.wasm", import.meta.url));
  const { instance } = await WebAssembly.instantiate(bytes, { wasi_snapshot_preview1: { ...calls, path_open } });
  return wasi.start(instance);
}

main().then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(`tenon: error: ${String(error)}`);
    process.exitCode = 1;
  },
);
