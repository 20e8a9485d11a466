import { inflateSync } from "node:zlib";
import { anotherTab, example, expect, frozen, test } from "./fixtures.js";
import { linkOf } from "./host.js";

const mine = "define void @mine() {\n  ret void ; café\n}\n";

test("a share link holds the input and the settings, in the documented form", async ({ site, page }) => {
  await site.show("Regions");
  await page.getByRole("row", { name: /^Loop at/ }).click();
  const link = await site.copied("Share a link");
  const [address, payload] = link.split("#v1.");
  expect(address).toBe(site.url);
  expect(JSON.parse(inflateSync(Buffer.from(payload, "base64url")))).toMatchObject({
    settings: { view: "regions", function: "checksum" },
    module: { name: "checksum.ll", text: example("checksum.ll").toString(), source: { name: "checksum.c" } },
  });

  await site.show("Link");
  const linked = await site.copied("Share a link");
  const image = await site.downloaded("Download");
  await site.button("Remove all").click();
  await site.visit(linked);
  expect(await site.downloaded("Download")).toEqual(image);

  await site.show("Workbench");
  await site.paste(mine);
  await site.visit(link);
  await expect(page.getByText("4 blocks chosen")).toBeVisible();
  expect(page.url()).toBe(site.url);
  await site.button("Undo").click();
  expect(await site.text()).toBe(mine);
});

// These files are never made again: links that are out in the world must go on opening.
test("links of version 1 open", async ({ site, page }) => {
  await page.goto("about:blank");
  await site.visit(site.url + frozen("v1-module.link"));
  await expect(site.passes).toHaveValue("mem2reg,dce");
  await expect(page.getByRole("radio", { name: /^dce/ })).toBeChecked();
  await expect(page.getByLabel("Demangle")).not.toBeChecked();
  await expect(page.locator(".line-title")).toHaveText(["; _Z5twicei: changed"]);
  await expect(page.locator(".line-removed")).toHaveText(["  %dead = add i32 %x, 1"]);
  await expect(page.getByRole("textbox", { name: "Source" })).toHaveText("int twice(int x) { return x + x; } // naïve");

  await site.visit(site.url + frozen("v1-objects.link"));
  await expect(page.locator(".figures")).toContainText("Base0x10000");
  await expect(page.locator(".files code")).toHaveText(["greet.o"]);
  expect(await site.rows("Symbols")).toContainEqual(["0x2000", "0", "print", "exported", "", "<absolute>"]);
});

test("a broken link gets a plain message, and the text is kept", async ({ site, page }) => {
  await site.paste(mine);
  const links = [
    [frozen("v1-module.link").slice(0, -9), "This link is broken"],
    ["#v1.%%%", "This link is broken"],
    ["#v1", "This link is broken"],
    [linkOf("null"), "This link is broken"],
    [linkOf('{"module":{"name":"a.ll","text":7}}'), "This link is broken"],
    [linkOf(Buffer.alloc(65 * 2 ** 20, " ")), "more than the 64 MiB"],
    ["#v2.AAAA", "newer version"],
  ];
  for (const [fragment, message] of links) {
    await page.goto(site.url + fragment);
    await expect(site.notice).toContainText(message);
    await site.button("Dismiss").click();
  }
  await page.goto("about:blank");
  await site.visit(`${site.url}#v1.AAAA`);
  await expect(site.notice).toContainText("This link is broken");
  expect(await site.text()).toBe(mine);

  await test.step("a fragment that is no share link is not called one", async () => {
    await site.button("Dismiss").click();
    await site.visit(`${site.url}#regions`);
    await expect(page.locator("nav [aria-current]")).toHaveText("Regions");
    await site.visit(`${site.url}#section-2`);
    await expect(page).toHaveURL(site.url);
    await expect(site.notice).toBeEmpty();
  });

  await test.step("settings that make no sense take their defaults", async () => {
    await site.visit(
      site.url +
        linkOf(
          JSON.stringify({
            settings: { view: "workbench", passes: 7, display: "3d", later: true },
            module: { name: "b.ll", text: mine },
          }),
        ),
    );
    await expect(site.passes).toHaveValue("coro");
  });

  await test.step("an input too large for a link says so", async () => {
    await site.open({ "noise.ll": Array.from({ length: 100_000 }, (_, i) => `; ${Math.sin(i)}`).join("\n") });
    await expect(site.notice).toContainText("Opened noise.ll");
    await site.button("Share a link").click();
    await expect(site.notice).toContainText("too large for a link");
  });
});

test("a reload loses nothing, in either of two tabs", async ({ site, page }) => {
  await site.open({ "greet.o": example("aarch64/greet.o") });
  await page.getByLabel("Base address").fill("0x7000");
  await site.show("Workbench");
  await site.paste(mine);
  await site.passes.fill("dce");

  const other = await anotherTab(site);
  await other.visit();
  expect(await other.text()).toBe(mine);
  await other.paste("; the other tab");

  await page.bringToFront();
  await site.editor.press("ControlOrMeta+End");
  await page.keyboard.type("; last");
  await page.reload();
  expect(await site.text()).toBe(`${mine}; last`);
  await expect(site.passes).toHaveValue("dce");
  await site.show("Regions");
  await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue("mine");
  await site.show("Link");
  await expect(page.locator(".files code")).toHaveText(["greet.o"]);
  await expect(page.getByLabel("Base address")).toHaveValue("0x7000");

  await other.page.bringToFront();
  await other.page.reload();
  expect(await other.text()).toBe("; the other tab");
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("after one visit, the page works when the host fails, hangs or is gone", async ({ site, page, host }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    for (const fault of [(response) => response.writeHead(502).end("Bad gateway"), () => undefined]) {
      host.fault = fault;
      await page.reload();
      await expect(page.locator(".picture .field").first()).toBeVisible();
    }
    host.close();
    await page.reload();
    await site.show("Allocations");
    await expect(page.getByRole("row", { name: /Sunk/ })).toBeVisible();
  });
});
