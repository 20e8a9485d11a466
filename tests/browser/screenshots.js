// Writes a picture of each view, in both themes and at two widths, to build/screenshots.
// light-1440-frames.png is docs/images/frames.png.

import { join } from "node:path";
import { chromium } from "@playwright/test";
import { idle, launchOptions, root, scenes, serve, showView } from "./host.js";

const host = await serve();
const browser = await chromium.launch(launchOptions);
for (const viewport of [
  { width: 1440, height: 900 },
  { width: 390, height: 800 },
]) {
  const page = await browser.newPage({ viewport });
  await page.goto(host.url);
  for (const [view, arrange] of Object.entries(scenes)) {
    await showView(page, view);
    await arrange(page);
    await idle(page);
    await page.mouse.move(0, 0);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({
        path: join(root, `build/screenshots/${colorScheme}-${viewport.width}-${view.toLowerCase()}.png`),
        fullPage: true,
      });
    }
  }
}
await browser.close();
host.close();
