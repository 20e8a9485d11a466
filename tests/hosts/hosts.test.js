// Installs the packed module in a project of its own, and uses it from each host.
import assert from "node:assert/strict";
import { execSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";
import { Miniflare } from "miniflare";
import * as vite from "vite";

import { openPage, skip } from "./browser.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "../..");
const project = mkdtempSync(join(tmpdir(), "tenon-project-"));
after(() => rmSync(project, { recursive: true }));

const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: project, env, encoding: "utf8", timeout: 120_000 });
  assert.equal(status, 0, `${program}: ${stdout}${stderr}`);
  return stdout;
}
const write = (name, text) => writeFileSync(join(project, name), text);
const tool = (name) => join(here, "node_modules/.bin", name);

const [{ filename }] = JSON.parse(run("npm", "pack", root, "--json", "--ignore-scripts"));
write("package.json", '{ "type": "module" }');
run("npm", "install", "--offline", "--no-audit", filename);
cpSync(join(root, "examples/edge"), project, { recursive: true });
const counter = readFileSync(join(project, "counter.ll"), "utf8");
const lowered = run("npx", "--no", "tenon", "opt", "-passes=coro", "-S", "counter.ll");

test("npx takes relative paths and pipes, and gives exit statuses", () => {
  assert.match(lowered, /@counter\.resume\(/);
  const shell = (command) => execSync(command, { cwd: project, encoding: "utf8" });
  const tenon = join(project, "node_modules/.bin/tenon");
  assert.equal(shell(`cd node_modules && ${tenon} opt -passes=coro ../counter.ll -o ../out.ll && cat ../out.ll`), lowered);
  assert.equal(shell(`(sleep 1; cat counter.ll) | ${tenon} opt -passes=coro -S`), lowered);
  // More than a pipe holds, for a reader that is slow and for one that leaves.
  write("long.ll", Array.from({ length: 50_000 }, (_, i) => `@g${i} = global i8 0\n`).join(""));
  assert.equal(shell(`${tenon} opt -S long.ll | (sleep 1; grep -c global)`), "50000\n");
  assert.equal(shell(`(${tenon} opt -S long.ll 2>&3; echo $? >&3) 3>status | true; cat status`), "141\n");
  assert.deepEqual([["verify", "worker.js"], ["nonsense"]].map((args) => spawnSync(tenon, args, { cwd: project }).status), [1, 2]);
  for (const args of [["run", "counter.ll"], ["cc", "clang++"]]) assert.match(String(spawnSync(tenon, args, { cwd: project }).stderr), /cannot run programs|native build/);
});

test("the package is well formed", () => {
  run(tool("publint"), "--strict", filename);
  run(tool("attw"), filename, "--profile", "esm-only", "--entrypoints", ".", "./worker");
  const { scripts } = JSON.parse(readFileSync(join(project, "node_modules/tenon/package.json")));
  assert.deepEqual(Object.keys(scripts).filter((name) => name.endsWith("install")), []);
});

test("the types tell text from bitcode", () => {
  write("typed.ts", `
    import { load, type Frame } from "tenon";
    import { loadWorker } from "tenon/worker";
    const tenon = await load();
    export const text: string = tenon.opt("", { passes: "coro" }).text;
    export const bytes: Uint8Array = (await (await loadWorker()).extract("", { function: "f", blocks: [], output: "bitcode" })).bitcode;
    export const frames: Frame[] = tenon.explainFrames(bytes).frames;
    // @ts-expect-error
    tenon.opt("", { output: "bitcode" }).text;`);
  run(join(root, "node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts");
});

// Bun's own launcher needs an install script.
const bun = join(here, "node_modules/@oven", readdirSync(join(here, "node_modules/@oven"))[0], "bin/bun");
for (const [name, ...command] of [["Node", process.execPath], ["Deno", tool("deno"), "run", "--allow-read"], ["Bun", bun]]) {
  test(`${name} runs the example and the worker variant`, () => {
    write("main.js", `
      import { loadWorker } from "tenon/worker";
      import example from "./worker.js";
      const body = ${JSON.stringify(counter)};
      const response = await example.fetch(new Request("http://localhost/", { method: "POST", body }));
      const { text } = await (await loadWorker()).opt(body, { passes: "coro" });
      console.log(JSON.stringify([await response.text(), text]));`);
    assert.deepEqual(JSON.parse(run(...command, "main.js")), [lowered, lowered]);
  });
}

test("workerd serves the example", async (t) => {
  const outdir = join(project, "edge");
  await esbuild.build({
    entryPoints: [join(project, "worker.js")], outdir, bundle: true, format: "esm",
    conditions: ["workerd", "worker", "browser"], loader: { ".wasm": "copy" },
  });
  const edge = new Miniflare({
    scriptPath: join(outdir, "worker.js"), modulesRoot: outdir, modules: true,
    modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
    compatibilityDate: "2026-04-01", cf: false,
  });
  t.after(() => edge.dispose());
  const post = async (body) => {
    const response = await edge.dispatchFetch("http://localhost/", { method: "POST", body });
    return [response.status, await response.text()];
  };
  assert.match((await post("oops")).join(" "), /^400 <input>:1:1: error/);
  assert.deepEqual(await post(counter), [200, lowered]);
});

for (const bundled of [false, true]) {
  test(`Chromium runs it ${bundled ? "bundled by Vite" : "with no bundler"}`, { skip }, async (t) => {
    const dist = "./node_modules/tenon/jsglue/dist";
    const map = JSON.stringify({ imports: { tenon: `${dist}/index.js`, "tenon/worker": `${dist}/worker.js` } });
    write("index.html", `<!doctype html>${bundled ? "" : `<script type="importmap">${map}</script>`}
      <script type="module">
        import { load } from "tenon";
        import { loadWorker } from "tenon/worker";
        window.loading = Promise.all([load(), loadWorker()]);
      </script>`);
    if (bundled) await vite.build({ root: project, logLevel: "error" });
    const { page, close } = await openPage(bundled ? join(project, "dist") : project);
    t.after(close);
    const texts = await page.evaluate(async (input) => {
      const [tenon, worker] = await window.loading;
      // A trap, on the thread that cannot wait for a new instance. The host uses this to take the module's output.
      Uint8Array.prototype.subarray = null;
      const failed = await Promise.try(() => tenon.opt(input)).catch((error) => error.name);
      delete Uint8Array.prototype.subarray;
      return [failed, tenon.opt(input, { passes: "coro" }).text, (await worker.opt(input, { passes: "coro" })).text];
    }, counter);
    assert.deepEqual(texts, ["TenonError", lowered, lowered]);
  });
}
