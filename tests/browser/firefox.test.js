// The main job of each view, in Firefox. Playwright needs its own build of that, so Puppeteer drives the stock one.

import puppeteer from "puppeteer-core";
import { example, expect, holdNotices, need, test } from "./fixtures.js";
import { find } from "./host.js";

const preferences = {
  "dom.events.testing.asyncClipboard": true,
  // It makes no connection of its own.
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

test("each view does its job in Firefox, and the work outlasts a reload", async ({ host, shell }) => {
  const executablePath = need("firefox-esr", process.env.FIREFOX ?? find("firefox-esr") ?? find("firefox"));
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    extraPrefsFirefox: preferences,
    timeout: 120_000,
  });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 800 });
    page.setDefaultTimeout(120_000);
    await page.evaluateOnNewDocument(holdNotices);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    const textOf = (selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent).join("\n"));
    const shows = (selector, pattern) => expect.poll(() => textOf(selector), selector).toMatch(pattern);
    const click = (selector) => page.locator(selector).click();
    const drop = (files) =>
      page.evaluate(
        (entries) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of entries) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        },
        Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]),
      );
    const copied = async (label) => {
      await click(`[aria-label="${label}"]`);
      await shows(".notice", /^Copied/);
      await click('[aria-label="Dismiss"]');
      return page.evaluate(() => navigator.clipboard.readText());
    };
    await page.goto(host.url);
    await shows(".figures", /^Frame/);

    shell.run("tenon opt generator.ll -o mine.bc");
    await drop(shell.files("mine.bc"));
    await shows(".toolbar", /1 of 2, by size/);
    await shows(".figures", `Frame${shell.json(await copied("Copy command")).frames[0].size} B`);

    await click("nav ::-p-text(Workbench)");
    await shows(".line-title", /: changed/);

    await click("nav ::-p-text(Regions)");
    await drop(shell.files("checksum.ll"));
    await shows(".table", /Loop at %for.body/);
    await click(".table .swatch.loop");
    await click(".plan .primary:enabled");
    await shows(".notice", /Extracted 4 blocks/);
    await click(".editor .cm-line");
    await page.keyboard.press("End");
    await page.keyboard.type(" ; last");
    await page.reload();
    expect(await copied("Copy the IR")).toMatch(/ ; last\n[^]*@checksum\.for\.body\(/);
    await click('[aria-label="Recent"]');
    await shows("#recent .document b", "checksum.out.ll\nchecksum.ll\nmine.ll");
    await page.keyboard.press("Escape");

    await click("nav ::-p-text(Allocations)");
    await drop(shell.files("buffers.ll"));
    await shows(".table", /Moved to the stack/);

    await click("nav ::-p-text(Run)");
    await drop(shell.files("primes.ll"));
    await shows(".program .cm-content", /29 squared is 841/);
    await drop({
      "trap.ll": "define void @fail() {\n  unreachable\n}\ndefine i32 @main() {\n  call void @fail()\n  ret i32 0\n}",
    });
    await shows(".trap", /In fail, called from main/);

    await drop({ "greet.o": example("aarch64/greet.o"), "libtiny.a": example("aarch64/libtiny.a") });
    await shows(".table", /print_number/);
    const link = await copied("Share a link");
    await click("::-p-text(Remove all)");
    await page.evaluate((address) => (location.href = address), link);
    await shows(".files code", "greet.o\nlibtiny.a");
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
  }
});
