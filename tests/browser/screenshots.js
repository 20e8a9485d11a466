// Writes a picture of each view, in both themes and at four sizes, to build/screenshots.
// light-1440-frames.png is docs/images/frames.png.
//
//   node screenshots.js                    with the examples
//   node screenshots.js VIEW FILE...       one view, with files of your own

import { join } from "node:path";
import { chromium } from "@playwright/test";
import { idle, launchOptions, root, scenes, serve, showView } from "./host.js";

const [only, ...files] = process.argv.slice(2);

async function openFiles(page) {
  const [dialog] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open files" }).click(),
  ]);
  const before = await page.locator(".input").innerText();
  await dialog.setFiles(files);
  await page.waitForFunction((text) => document.querySelector(".input").innerText !== text, before);
  await idle(page);
  const rows = page.locator('[role="grid"] [role="rowgroup"] > [aria-rowindex]');
  if ((await rows.count()) > 0) await rows.nth(Math.min(3, (await rows.count()) - 1)).click();
}

const host = await serve();
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
await page.goto(host.url);
for (const [view, arrange] of only ? [[only, openFiles]] : Object.entries(scenes)) {
  await page.setViewportSize({ width: 1440, height: 900 });
  await showView(page, view);
  await arrange(page);
  await idle(page);
  await page.mouse.move(0, 0);
  for (const [width, height] of [
    [1440, 900],
    [1280, 800],
    [1366, 650],
    [390, 800],
  ]) {
    await page.setViewportSize({ width, height });
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      const path = join(root, `build/screenshots/${colorScheme}-${width}-${view.toLowerCase()}.png`);
      await page.screenshot({ path, fullPage: true });
    }
  }
}
await browser.close();
host.close();
