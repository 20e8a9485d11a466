// Does one job of the benchmark's matrix on a fresh page, and prints its wall nanoseconds, with 0 for CPU.
// The time runs from dropping the file to the drawn result, or for bitcode output and extraction from the click.
//
//   node matrix.js METHOD OPTIONS_JSON INPUT

import { chromium } from "@playwright/test";
import { idle, launchOptions, linkOf, serve } from "./host.js";
import { holdFile, newPage, timeUntil } from "./timing.js";

const [method, json, path] = process.argv.slice(2);
const { passes, output, entry, define = {}, function: name, blocks } = JSON.parse(json);
const views = { opt: "workbench", explainFrames: "frames", explainAllocs: "allocs", link: "link" };
const settings = {
  view: views[method] ?? "regions",
  passes,
  entry,
  define: Object.entries(define)
    .map((pair) => pair.join("="))
    .join(),
};
// Its source goes when a dropped module takes its place.
const source = method === "link" ? undefined : { name: "first.c", text: "" };
const module = { name: "first.ll", text: "define void @f() {\n  ret void\n}\n", source };

async function time(page) {
  const drawn = "main:not(:has(.source)) :is(.result-body, .failure)";
  const dropped = await timeUntil(page, drawn, await holdFile(page, path));
  if (output === "bitcode") {
    await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download as bitcode" }).click()]);
    return page.evaluate(() => performance.now() - window.started);
  }
  if (method !== "extract") return dropped;
  await page.getByRole("button", { name: "Dismiss" }).click();
  const picker = page.getByRole("combobox", { name: "Function" });
  await picker.fill(name);
  await picker.press("Enter");
  await idle(page);
  await page
    .getByRole("row", { name: `Loop at %${blocks[0]} ` })
    .first()
    .click();
  return timeUntil(page, ".notice", () => page.getByRole("button", { name: "Extract", exact: true }).click());
}

const host = await serve();
const browser = await chromium.launch(launchOptions);
try {
  const page = await newPage(browser);
  await page.goto(host.url + linkOf(JSON.stringify({ settings, module, objects: [] })));
  await idle(page);
  await page.waitForLoadState("networkidle"); // the second WebAssembly file loads behind the first view
  const ms = await time(page);
  const failures = await page.getByRole("alert").allInnerTexts();
  if (failures.join("") !== "") throw new Error(failures.join("\n"));
  console.log(Math.round(ms * 1e6), 0);
} finally {
  await browser.close();
  host.close();
}
