// What a release has saved opens whole in every later one. The samples in testdata are dumps of the browser's
// storage after use of that release's page, and are never made again.

import { anotherTab, expect, frozen, test } from "./fixtures.js";

/** Fills a browser's storage from a dump, through a file of the page's origin that runs no script. */
async function load(page, url, dump) {
  await page.goto(`${url}font-licenses.txt`);
  await page.evaluate(async (json) => {
    const revive = (_, value) => (value?.base64 ? Uint8Array.from(atob(value.base64), (c) => c.charCodeAt(0)) : value);
    const { database, store, records, local } = JSON.parse(json, revive);
    const opening = indexedDB.open(database);
    opening.onupgradeneeded = () => {
      const made = opening.result.createObjectStore(store);
      for (const [key, value] of Object.entries(records)) made.put(value, key);
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
    Object.assign(localStorage, local);
  }, frozen(dump));
}

const first = "define void @first() {\n  ret void ; café\n}\n";

test("the sessions of release 0.1 become documents", async ({ context, host }) => {
  const site = await anotherTab({ context, url: host.url });
  const { page } = site;
  await load(page, host.url, "sessions-1.json");
  await site.visit();

  await test.step("a new tab starts from the latest", async () => {
    await expect(page.locator("nav [aria-current]")).toHaveText("Regions");
    await expect(page.getByText("4 blocks chosen")).toBeVisible();
    await expect(page.getByRole("textbox", { name: "Source" })).toContainText("checksum(");
    expect(await site.text()).toMatch(/^; ModuleID = .checksum.c.[^]*@checksum\([^]*\n; edited$/);
  });

  await test.step("the others are listed, each text once", async () => {
    await page.reload();
    expect((await site.recentTitles()).sort()).toEqual(["checksum.ll", "greet.o, libtiny.a", "input.ll"]);
    await site.reopen("greet.o");
    await expect(page.locator(".figures")).toContainText(/aarch64.*Base0x70000/i);
    await expect(page.getByRole("cell", { name: "print_number", exact: true })).toBeVisible();
    await site.reopen("@first");
    expect(await site.text()).toBe(first);
    await expect(site.passes).toHaveValue("mem2reg,dce");
  });

  await test.step("a tab of the old release that is reloaded later comes back to its own session", async () => {
    const old = await anotherTab(site);
    await old.page.goto(`${host.url}font-licenses.txt`);
    const { records } = JSON.parse(frozen("sessions-1.json"));
    const key = Object.keys(records).find((each) => records[each].text === first);
    await old.page.evaluate((session) => sessionStorage.setItem("tenon-session", session), key.split(" ")[0]);
    await old.visit();
    expect(await old.text()).toBe(first);
  });
});

test("documents of the first format open", async ({ context, host }) => {
  const site = await anotherTab({ context, url: host.url });
  await load(site.page, host.url, "records-1.json");
  await site.visit();
  expect(await site.recentTitles()).toEqual(["checksum.ll", "greet.o, libtiny.a", "input.ll"]);
  expect(await site.text()).toMatch(/^; ModuleID = .checksum.c.[^]*@checksum\([^]*\n; edited$/);
  await expect(site.page.getByText("4 blocks chosen")).toBeVisible();
  await expect(site.page.getByRole("textbox", { name: "Source" })).toContainText("checksum(");
  await site.reopen("greet.o");
  await expect(site.page.locator(".figures")).toContainText(/aarch64.*Base0x70000/i);
  await site.reopen("@first");
  expect(await site.text()).toBe(first);
});
