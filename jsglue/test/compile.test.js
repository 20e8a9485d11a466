import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { load, run, TenonError } from "tenon";
import { loadWorker } from "tenon/worker";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const counter = read("examples/edge/counter.ll");
const faults = read("tests/wasm/testdata/faults.ll");
const tenon = await load();
const { wasm: faulty } = tenon.compile(faults);

test("a coroutine compiles and runs", async () => {
  const { wasm, target, warnings } = tenon.compile(counter, { target: "wasm32-wasi" });
  assert.deepEqual([target, warnings], ["wasm32-wasi", []]);
  for (const program of [wasm, wasm.buffer, await WebAssembly.compile(wasm)]) {
    const { status, stdout, stderr, trap } = await run(program);
    assert.deepEqual([status, stdout, stderr, trap], [0, "4\n5\n6\n", "", undefined]);
  }
});

test("targets lists just those that compile takes", () => {
  const all = tenon.targets(counter);
  assert.deepEqual(all, ["wasm32-wasi", "x86_64-linux-gnu", "aarch64-linux-gnu"]);
  const takes = (input) => (target) => {
    try {
      return tenon.compile(input, { target, object: true }).bytes.length > 0;
    } catch {
      return false;
    }
  };
  for (const triple of ["amd64-pc-linux", "arm64-linux-gnu", "x86_64-apple-macosx14", "wasm32-unknown-emscripten", "unknown-unknown-unknown"]) {
    const input = `target triple = "${triple}"`;
    assert.deepEqual(tenon.targets(input), all.filter(takes(input)), triple);
  }
});

test("a result outlives the next call", () => {
  const first = tenon.opt(counter, { output: "bitcode" }).bitcode;
  const copy = first.slice();
  tenon.opt(faults, { output: "bitcode" });
  assert.deepEqual(first, copy);
});

test("a program gets arguments and input, and gives a status", async () => {
  const pieces = [];
  const result = await run(faulty, { args: ["echo", "né"], stdin: "ü!", onOutput: (text) => pieces.push(text) });
  assert.deepEqual([result.status, result.stdout, pieces.join("")], [3, "né\nü!", "né\nü!"]);
});

for (const [fault, kind, message, innermost, options] of [
  ["divide", "trap", /divide by zero/, "divide"],
  ["abort", "trap", /abort was called/, "abort"],
  ["recurse", "stack", /nest too deeply/, "recurse"],
  ["frames", "stack", /stack in memory/, "frames"],
  ["hoard", "memory", /out of memory/, "__out_of_memory", { maxMemory: 8 << 20 }],
  ["chatter", "output", /more than 1000 bytes/, undefined, { maxOutput: 1000 }],
]) {
  test(`${fault} is a trap in the result`, async () => {
    const { status, stdout, trap } = await run(faulty, { args: [fault], ...options });
    assert.deepEqual([status, trap.kind], [134, kind]);
    assert.match(trap.message, message);
    if (innermost) assert.equal(trap.functions[0], innermost);
    else assert.equal(stdout.length, 1000);
  });
}

test("a reactor calls its imports, and they read its memory", async () => {
  const { wasm } = tenon.compile(`
    @text = private constant [2 x i8] c"hi"
    declare void @show(ptr, i32)
    define i64 @twice(i64 %n) {
      call void @show(ptr @text, i32 2)
      %r = add i64 %n, %n
      ret i64 %r
    }`, { imports: ["show"] });
  await assert.rejects(run(wasm), /imports env\.show/);
  let memory, shown;
  const show = (at, size) => (shown = new TextDecoder().decode(new Uint8Array(memory.buffer, at, size)));
  const { exports } = await run(wasm, { imports: { env: { show } }, onStart: (own) => (memory = own.memory) });
  assert.deepEqual([exports.twice(21n), shown], [42n, "hi"]);
});

test("an error of the link leads back to its line", () => {
  const source = "define i32 @main() {\n  %r = call i32 @absent()\n  ret i32 %r\n}\ndeclare i32 @absent()\n";
  assert.throws(() => tenon.compile(source, { name: "a.ll" }), (error) => error instanceof TenonError && error.line === 5 && /undefined symbol absent/.test(error.message));
  const { bytes } = tenon.compile("define i32 @absent() {\n  ret i32 7\n}", { object: true });
  return run(tenon.compile(source, { libraries: [{ name: "b.o", bytes }] }).wasm).then(({ status }) => assert.equal(status, 7));
});

test("merge joins modules, and names both sides of a conflict", () => {
  const inputs = [{ name: "a.ll", bytes: "@x = global i8 1" }, { name: "b.ll", bytes: "@y = global ptr @x\n@x = external global i8" }];
  assert.match(tenon.merge(inputs).text, /@x = global i8 1\n@y = global ptr @x/);
  assert.throws(() => tenon.merge([inputs[0], { ...inputs[0], name: "c.ll" }]), (error) => /a\.ll/.test(error.message) && /c\.ll/.test(error.message));
  assert.throws(() => tenon.merge([]), /no input/);
});

test("a worker stops an endless loop, keeps its output, and goes on", async () => {
  const worker = await loadWorker();
  let output = "";
  const onOutput = (text) => (output += text);
  const [stopped, next] = [worker.run(faulty, { args: ["loop"], timeout: 1500, onOutput }), worker.run(faulty, { args: ["echo", "a"] })];
  await assert.rejects(stopped, { name: "TimeoutError" });
  assert.deepEqual([output, (await next).stdout], ["loop\n", "a\n"]);
  await assert.rejects(worker.run(faulty, { args: ["loop"], onOutput: () => worker.cancel() }), { name: "AbortError" });
  output = "";
  const { stdout } = await worker.run(faulty, { args: ["chatter"], maxOutput: 100_000, onOutput });
  assert.equal(output, stdout);
});

test("a queued call has its bytes as they were when it was made", async () => {
  const worker = await loadWorker();
  const bytes = new Uint8Array(new SharedArrayBuffer(16));
  const calls = ["a", "b", "c"].map((name) => (bytes.set(new TextEncoder().encode(`@${name} = global i8 0`)), worker.opt(bytes)));
  assert.deepEqual((await Promise.all(calls)).map(({ text }) => /@\w/.exec(text)[0]), ["@a", "@b", "@c"]);
});

test("the first file lowers coroutines alone, and a worker fetches the second for the rest", async () => {
  const url = new URL(import.meta.resolve("tenon/tenon-first.wasm"));
  const first = await load({ url });
  const server = read("examples/page/generated/server.ll");
  const lower = (t) => [t.opt(server, { passes: "coro" }).text, t.explainFrames(server), t.functions(server), t.passes()];
  assert.throws(() => first.compile(counter), /needs more than tenon-first\.wasm/);
  assert.deepEqual(lower(first), lower(tenon));
  assert.deepEqual((await (await loadWorker({ url })).compile(faults)).wasm, faulty);
  const preloaded = await loadWorker({ url });
  await preloaded.preload();
  assert.deepEqual((await preloaded.compile(faults)).wasm, faulty);
});
