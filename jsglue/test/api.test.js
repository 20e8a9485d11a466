import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const globalsBefore = Reflect.ownKeys(globalThis);
const { load, maxInputSize, TenonError } = await import("tenon");
const { loadWorker } = await import("tenon/worker");

const counter = readFileSync(new URL("../../examples/edge/counter.ll", import.meta.url), "utf8");
const wasm = new URL(import.meta.resolve("tenon/tenon.wasm"));
const tenon = await load();
const lowered = tenon.opt(counter, { passes: "coro" }).text;

test("opt lowers a coroutine from text, bytes and bitcode", () => {
  assert.match(lowered, /define internal fastcc void @counter\.resume\(/);
  const { bitcode, text } = tenon.opt(counter, { output: "bitcode" });
  assert.equal(text, undefined);
  const padded = Buffer.from(`xx${counter}`).subarray(2);
  for (const input of [padded, bitcode.buffer, `\ufeff${counter.replaceAll("\n", "\r\n")}`]) {
    assert.match(tenon.opt(input, { passes: "coro" }).text, /@counter\.resume\(/);
  }
});

test("survey agrees with the calls that it joins", () => {
  const options = { function: "counter" };
  const expected = { functions: tenon.functions(counter), graph: tenon.controlFlow(counter, options), ...tenon.explainRegions(counter, options) };
  assert.deepEqual(tenon.survey(counter), expected);
  assert.equal(tenon.survey(counter, { function: "main" }).graph.function, "main");
  assert.deepEqual(tenon.survey(""), { functions: [], regions: [] });
});

test("maxRows cuts a link's symbols, and counts them all", () => {
  const read = (name) => ({ name, bytes: readFileSync(new URL(`../../examples/page/generated/x86_64/${name}`, import.meta.url)) });
  const inputs = [read("greet.o"), read("libtiny.a")];
  const [whole, first] = [tenon.link(inputs), tenon.link(inputs, { maxRows: 2 })];
  assert.deepEqual(first.symbols, whole.symbols.slice(0, 2));
  assert.equal(first.counts.symbols, whole.symbols.length);
});

test("steps hold the module after each pass", () => {
  const { steps, text, remarks, timings } = tenon.opt(counter, { passes: "coro", steps: true, remarks: true });
  assert.deepEqual(steps.map((step) => step.pass), ["coro-early", "coro-split", "coro-cleanup"]);
  assert.doesNotMatch(steps[0].text, /counter\.resume/);
  assert.ok(steps[1].changed.includes("counter.resume"));
  assert.equal(steps[2].text, text);
  assert.equal(remarks[0].function, "counter");
  assert.ok(timings.some((timing) => timing.name === "coro-split" && timing.nanoseconds > 0));
});

test("bad input throws its place, and the next call works", () => {
  const bad = "define void @f() {\n  ret i32 %x\n}\n";
  assert.throws(() => tenon.opt(bad, { name: "a.ll" }), { name: "TenonError", file: "a.ll", line: 2, column: 11 });
  assert.deepEqual(tenon.verify(bad).map((d) => [d.file, d.line, d.severity]), [["<input>", 2, "error"]]);
  assert.deepEqual(tenon.verify(counter), []);
});

test("a mistake in the call is named", () => {
  assert.throws(() => tenon.opt(counter, { pases: "coro" }), /unknown field "pases"/);
  assert.throws(() => tenon.opt(counter, { passes: ["coro"] }), /passes cannot be this array/);
  assert.throws(() => tenon.opt(counter, { passes: "absent" }), /unknown pass "absent"/);
  assert.throws(() => tenon.opt(counter, { output: "object" }), /unknown format/);
  assert.throws(() => tenon.opt(counter, "coro"), TypeError);
  assert.throws(() => tenon.opt(undefined), TypeError);
  assert.throws(() => tenon.link([], { base: 2 ** 60 }), RangeError);
  assert.throws(() => tenon.verify(new Uint8Array(maxInputSize + 1)), /WebAssembly takes 256 MiB/);
});

test("functions, graphs and regions are data", () => {
  const source = "define void @_Z4spinb(i1 %c) {\nentry:\n  br label %loop\nloop:\n  br i1 %c, label %loop, label %end\nend:\n  ret void\n}\n";
  const region = { function: "_Z4spinb", blocks: ["loop"] };
  assert.deepEqual(tenon.functions(source), [
    { function: "_Z4spinb", demangled: "spin(bool)", line: 1, blocks: 3, instructions: 3, coroutine: false },
  ]);
  const { edges } = tenon.controlFlow(source, { function: "_Z4spinb" });
  assert.deepEqual(edges.map((e) => `${e.from} ${e.to} ${e.back}`), ["entry loop false", "loop loop true", "loop end false"]);
  assert.equal(tenon.planRegion(source, region).eligible, true);
  assert.match(tenon.extract(source, region).text, /define internal .*@_Z4spinb\.loop\(/);
  assert.deepEqual(tenon.explainFrames(source).frames, []);
  assert.deepEqual(tenon.demangle(["_Z1fv", "main"]), ["f()", "main"]);
  assert.ok(tenon.passes().some((pass) => pass.name === "alloc-opt"));
});

test("load takes a module, bytes, a URL or a path", async () => {
  const bytes = readFileSync(wasm);
  for (const options of [{ module: await WebAssembly.compile(bytes) }, { module: bytes }, { url: wasm }, { url: wasm.pathname }]) {
    assert.deepEqual((await load(options)).verify(counter), []);
  }
});

test("a thousand calls leave memory flat", () => {
  const after = (calls) => {
    for (let i = 0; i < calls; i++) tenon.opt(counter, { passes: "coro" });
    return tenon.memorySize();
  };
  const warm = after(300);
  assert.ok(after(1000) <= warm * 1.3); // the memory grows by a quarter at a time
});

test("running out of memory is an error, and the next call works", () => {
  const script = `
    const tenon = await (await import("tenon")).load();
    for (let i = 0; i < 2; i++) {
      try { tenon.verify(new Uint8Array(100e6)); } catch (error) { console.log(error.name, error.message); }
      console.log(tenon.opt("declare void @f()").text.trim());
    }`;
  const printed = execFileSync(process.execPath, ["--wasm-max-mem-pages=1024", "--input-type=module", "-e", script]);
  assert.match(String(printed), /^(TenonError <input>: error: out of memory.*\ndeclare void @f\(\)\n){2}$/);
});

test("the worker has the same calls, and can be cancelled", async () => {
  const worker = await loadWorker();
  await assert.rejects(worker.opt("oops"), (error) => error instanceof TenonError && error.line === 1);
  await assert.rejects(worker.opt(() => {}), { name: "DataCloneError" });
  const cancelled = [worker.opt(counter), worker.verify(counter)];
  worker.cancel();
  await Promise.all(cancelled.map((call) => assert.rejects(call, { name: "AbortError" })));
  const [result, diagnostics] = await Promise.all([worker.opt(counter, { passes: "coro" }), worker.verify(counter)]);
  assert.deepEqual([result.text, diagnostics], [lowered, []]);
});

test("nothing is added to globalThis", () => {
  const added = Reflect.ownKeys(globalThis).filter((key) => typeof key === "string" && !globalsBefore.includes(key));
  assert.deepEqual(added, []);
});
