// A browser compiles each function of a WebAssembly module at its first call, and optimises it only once it is hot.
// So the page runs the examples while it has nothing else to do, and the user's first file meets fast code.

import type { TenonWorker } from "tenon/worker";
import { exampleObjects, exampleText } from "./session/examples";
import { jobsDone } from "./work";

/** How long the worker is kept busy. */
const budgetMs = 400;

export async function warmUp(tenon: TenonWorker): Promise<void> {
  const [text, objects] = await Promise.all([exampleText("server.cpp"), exampleObjects("x86_64")]);
  const calls = [
    () => tenon.opt(text, { passes: "coro" }),
    () => tenon.link(objects, { relocations: false }),
    async () => tenon.verify((await tenon.opt(text, { output: "bitcode" })).bitcode),
  ];
  for (let spent = 0; spent < budgetMs;) {
    for (const call of calls) {
      await jobsDone();
      const start = performance.now();
      await call();
      spent += performance.now() - start;
    }
  }
}
