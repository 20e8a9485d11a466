// Makes the calls of the Go parity suite in one JavaScript host: a line of JSON in, a line of JSON out.
//
//   node parity.js DIST npm | worker | js WASM_EXEC_JS
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [dist, host, wasmExec] = process.argv.slice(2);

// This also runs in the page, so it uses nothing from around it. Bytes travel as base64.
async function answer(line) {
  const { method, inputs, options } = JSON.parse(line);
  const files = inputs.map(({ name, data }) => ({ name, bytes: Uint8Array.from(atob(data ?? ""), (c) => c.charCodeAt(0)) }));
  if (method === "compile") options.libraries = files.slice(1);
  const args = method === "link" ? [files, options] : [files[0].bytes, { ...options, name: files[0].name }];
  try {
    const result = await globalThis.tenon[method](...args);
    const bytes = result.bitcode ?? result.image ?? result.bytes ?? new TextEncoder().encode(result.text);
    const output = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    for (const key of ["bitcode", "image", "text", "bytes", "wasm"]) delete result[key];
    return JSON.stringify({ result, output });
  } catch (error) {
    if (error.name !== "TenonError") throw error;
    return JSON.stringify({ errors: error.diagnostics });
  }
}

let call = answer;
let close;
if (host === "worker") {
  const { openPage } = await import("./browser.js");
  let page;
  ({ page, close } = await openPage(dist));
  await page.evaluate(async () => void (globalThis.tenon = await (await import("/worker.js")).loadWorker()));
  call = (line) => page.evaluate(answer, line);
} else {
  const { load } = await import(pathToFileURL(join(dist, "node.js")));
  if (host === "js") await import(pathToFileURL(wasmExec));
  globalThis.tenon = await load(host === "js" ? { Go: globalThis.Go, url: join(dist, "tenon-js.wasm") } : {});
}
for await (const line of createInterface({ input: process.stdin })) console.log(await call(line));
await close?.();
