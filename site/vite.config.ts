import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { load } from "../jsglue/dist/index.js";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** Gives the service worker the list of files to keep, and a version that changes with them. */
function offlineFiles(): Plugin {
  return {
    name: "offline-files",
    enforce: "post",
    generateBundle(_, bundle) {
      const worker = bundle["offline.js"];
      if (worker?.type !== "chunk") this.error("the service worker was not built");
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
      const version = createHash("sha256").update(assets.sort().join()).digest("hex").slice(0, 12);
      worker.code = `const build = ${JSON.stringify({ version, files: ["./", ...assets] })};\n${worker.code}`;
    },
  };
}

/** Lays out the first example's frames with the npm module, so that the page can draw them while that still loads. */
function firstFrames(): Plugin {
  const id = "virtual:first-frames";
  return {
    name: "first-frames",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    async load(source) {
      if (source !== `\0${id}`) return undefined;
      const tenon = await load({ module: await readFile(path("../jsglue/dist/tenon.wasm")) });
      const report = tenon.explainFrames(await readFile(path("../examples/page/generated/server.ll")));
      return `export default ${JSON.stringify({ example: "server.cpp", report })};`;
    },
  };
}

/** The typefaces' licence asks to travel with them, and Vite lists only the licences of scripts. */
function fontLicenses(): Plugin {
  return {
    name: "font-licenses",
    async generateBundle() {
      const texts = ["inter", "jetbrains-mono"].map((font) =>
        readFile(path(`node_modules/@fontsource-variable/${font}/LICENSE`), "utf8"),
      );
      this.emitFile({ type: "asset", fileName: "font-licenses.txt", source: (await Promise.all(texts)).join("\n") });
    },
  };
}

export default defineConfig({
  base: "./",
  appType: "mpa",
  resolve: { alias: { "tenon/worker": path("../jsglue/dist/worker.js") } },
  server: { fs: { allow: [path("..")] } },
  worker: { format: "es" },
  plugins: [firstFrames(), fontLicenses(), offlineFiles()],
  build: {
    target: ["chrome131", "firefox133", "safari18"],
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      checks: { bundlerTimings: false },
      input: { index: path("index.html"), offline: path("src/offline.ts") },
      output: { entryFileNames: ({ name }) => (name === "offline" ? "offline.js" : "assets/[name]-[hash].js") },
    },
  },
});
