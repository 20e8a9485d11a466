// Times the page. Usage: node bench.js [MODULE.ll...], where the modules are lowered beside the built-in one.
// ONLY=edits runs one part.
//
// "Wall" runs from the user's action to the frame after the last result. "CPU" is that of the page's thread
// and of the worker, and "block" is the longest task of the page's thread; both come from Chromium's trace.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { dist, idle, launchOptions, serve, showView } from "./host.js";
import { branches, cases, coroutine } from "./inputs.js";
import { holdFile, newPage, timeUntil } from "./timing.js";

const host = await serve();
const browser = await chromium.launch(launchOptions);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs an action, which returns its wall time, under a trace. */
async function traced(page, action) {
  await browser.startTracing(page, { categories: ["toplevel"] });
  const wall = await action();
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const tasksOf = (name) => {
    const threads = new Set(
      traceEvents
        .filter((event) => event.name === "thread_name" && event.args.name === name)
        .map(({ pid, tid }) => `${pid} ${tid}`),
    );
    return traceEvents.filter(
      (event) => event.name === "ThreadControllerImpl::RunTask" && threads.has(`${event.pid} ${event.tid}`),
    );
  };
  const main = tasksOf("CrRendererMain");
  if (main.length === 0) throw new Error("the trace has no task of the page's thread");
  const longest = (key) => main.reduce((most, task) => Math.max(most, task[key] ?? 0), 0) / 1000;
  const cpu = [...main, ...tasksOf("DedicatedWorker thread")].reduce((sum, task) => sum + (task.tdur ?? 0), 0) / 1000;
  return { wall, cpu, block: longest("dur"), blockCPU: longest("tdur") };
}

const row = (name, ...cells) => console.log(name.padEnd(58) + cells.map((cell) => String(cell).padStart(11)).join(""));
const report = (name, runs) =>
  row(name, ...["wall", "cpu", "block", "blockCPU"].map((key) => Math.round(median(runs.map((run) => run[key])))));

async function repeat(times, run) {
  const runs = [];
  for (let i = 0; i < times; i++) runs.push(await run(i));
  return runs;
}

const act = (page, selector, action) => traced(page, () => timeUntil(page, selector, action));

async function withView(view, use) {
  const page = await newPage(browser);
  await page.goto(host.url);
  await showView(page, view);
  const result = await use(page);
  await page.close();
  return result;
}

async function drop(page, text, selector) {
  const release = await holdFile(page, { name: "dropped.ll", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.waitForTimeout(500);
  return act(page, `main:not(:has(.source)) ${selector}`, release);
}

async function firstVisit() {
  for (const [name, moment] of [
    ["First view drawn", "firstView"],
    ["First view, and Tenon loaded and run", "ready"],
  ]) {
    const runs = await repeat(3, async () => {
      const page = await newPage(browser);
      const run = await traced(page, () => page.goto(host.url).then(() => page.evaluate((key) => window[key], moment)));
      await page.close();
      return run;
    });
    report(name, runs);
  }
}

async function edits() {
  for (const view of ["Frames", "Workbench", "Regions", "Allocations", "Run"]) {
    await withView(view, async (page) => {
      await page.getByRole("textbox", { name: "LLVM IR" }).press("ControlOrMeta+Home");
      report(
        `A key typed in the example: ${view}`,
        await repeat(7, () => act(page, ".result-body", () => page.keyboard.press("Space"))),
      );
    });
  }
}

async function lowering() {
  const body = (name) => coroutine(20, name).replace(/^declare .*\n/gm, "");
  const many = Array.from({ length: Math.ceil(1e7 / body("c1000").length) }, (_, i) => body(`c${i}`)).join("") + coroutine(20);
  for (const [name, text] of [
    ["nothing but coroutines", many],
    ...process.argv.slice(2).map((path) => [basename(path), readFileSync(path, "utf8")]),
  ]) {
    report(
      `Lower ${(text.length / 1e6).toFixed(1)} MB: ${name}`,
      await repeat(3, () => withView("Workbench", (page) => drop(page, text, ".listings"))),
    );
  }
}

async function largeFunctions() {
  await withView("Frames", async (page) => {
    report("1,000 suspends: draw", [await drop(page, coroutine(1000), ".picture .field")]);
    await page.getByRole("grid").focus();
    report(
      "1,000 suspends: choose a field",
      await repeat(5, () => act(page, ".field.chosen", () => page.keyboard.press("ArrowDown"))),
    );
  });
  for (const [name, text] of [
    ["in loops", branches(5000)],
    ["in one switch", cases(5000)],
  ]) {
    await withView("Regions", async (page) => {
      report(`5,000 blocks ${name}: draw`, [await drop(page, text, ".block")]);
      await page.getByRole("listbox", { name: "Blocks" }).press("ArrowDown");
      report(
        `5,000 blocks ${name}: pan`,
        await repeat(5, () => act(page, ".block", () => page.keyboard.press("Shift+ArrowDown"))),
      );
      report(
        `5,000 blocks ${name}: plan a region`,
        await repeat(3, async () => {
          const run = await act(page, ".plan .verdict", () => page.keyboard.press("Space"));
          await page.keyboard.press("Space");
          await idle(page);
          return run;
        }),
      );
    });
  }
}

async function sizes() {
  host.requested.length = 0;
  await withView("Frames", () => undefined);
  const files = [...new Set(host.requested)];
  const total = (chosen, compress) =>
    Math.round(chosen.reduce((sum, file) => sum + compress(readFileSync(join(dist, file))).length, 0) / 1000);
  console.log();
  row("kB", "gzip", "brotli");
  for (const [name, chosen] of [
    ["First view", files.filter((file) => !file.endsWith(".wasm"))],
    ["With both WebAssembly files", files],
  ]) {
    row(
      name,
      total(chosen, (bytes) => gzipSync(bytes, { level: 9 })),
      total(chosen, brotliCompressSync),
    );
  }
}

const parts = { firstVisit, edits, lowering, largeFunctions, sizes };
row("ms, medians", "wall", "CPU", "block", "block CPU");
for (const [name, part] of Object.entries(parts)) if (new RegExp(process.env.ONLY ?? "").test(name)) await part();
await browser.close();
host.close();
