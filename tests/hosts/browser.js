// Serves a folder on the loopback address and opens it in Chromium.
import { accessSync, constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";

import { chromium } from "playwright-core";

const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Returns the path of Chromium, or nothing. */
function findChromium() {
  for (const folder of process.env.PATH.split(delimiter)) {
    try {
      accessSync(join(folder, "chromium"), constants.X_OK);
      return join(folder, "chromium");
    } catch {
      continue;
    }
  }
}

/** The option of a test that needs Chromium. */
export const skip = !findChromium() && !process.env.TENON_REQUIRE_TOOLS && "chromium is not installed";

/** Opens a file of a folder. The default is index.html, or an empty page if there is none. */
export async function openPage(folder, file = "") {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const path = join(folder, pathname === "/" ? "index.html" : pathname);
    readFile(path).then(
      (body) => response.writeHead(200, { "content-type": types[extname(path)] ?? "text/plain" }).end(body),
      () => response.writeHead(pathname === "/" ? 200 : 404, { "content-type": "text/html" }).end("<!doctype html>"),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/${file}`);
  return { page, close: () => browser.close().then(() => server.close()) };
}
