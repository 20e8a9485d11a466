// What the tests, the benchmark and the screenshots share: a browser, and a plain static host for site/dist.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const dist = process.env.DIST ?? join(root, "site/dist");

/** Returns a program's path, or undefined. */
export const find = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? find("chromium"),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
};

const types = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  ".wasm": "application/wasm",
};

// Under a sub-path, so that an absolute URL in the build fails.
const prefix = "/some/where/";

/** Starts a host. While its `fault` is set, that answers each request. */
export async function serve() {
  const requested = [];
  const server = createServer(async (request, response) => {
    if (host.fault) return host.fault(response);
    const { pathname } = new URL(request.url, "http://localhost");
    const file = normalize(pathname).slice(prefix.length) || "index.html";
    const body = pathname.startsWith(prefix) && (await readFile(join(dist, file)).catch(() => undefined));
    requested.push(file);
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(file)] ?? "application/octet-stream" }).end(body || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  const host = { url: `http://127.0.0.1:${server.address().port}${prefix}`, requested, close, fault: undefined };
  return host;
}

/** Returns the fragment of a share link. */
export const linkOf = (content) => `#v1.${deflateSync(content).toString("base64url")}`;

/** Waits until a view is shown and has no work left. */
export const idle = (page) =>
  page.waitForFunction(() => document.querySelector(".result") && !document.querySelector('[aria-busy="true"]'));

export async function showView(page, name) {
  await page.getByRole("navigation").getByRole("button", { name }).click();
  await page.locator("nav [aria-current]", { hasText: name }).waitFor();
  await idle(page);
}

/** Each view, in the state that says most about it. */
export const scenes = {
  Frames: (page) => page.locator(".picture .field", { hasText: "request" }).click(),
  Workbench: (page) => page.getByText("Statistics and timing").click(),
  Regions: (page) => page.getByRole("row", { name: /^Loop at/ }).click(),
  Allocations: (page) => page.getByRole("row", { name: /Sunk/ }).click(),
  Link: (page) => page.getByRole("radio", { name: /Symbols/ }).check(),
  Run: (page) => page.getByRole("radio", { name: "-O1" }).check(),
};
