// The user's work is never lost.

import { anotherTab, example, expect, test } from "./fixtures.js";
import { linkOf } from "./host.js";
import { coroutine } from "./inputs.js";

const moduleCalled = (name) => `define void @${name}() {\n  ret void\n}\n`;
const linkTo = (name) => linkOf(JSON.stringify({ module: { name: `${name}.ll`, text: moduleCalled(name) } }));

test("examples, links and views open beside the user's text, which can be renamed and deleted", async ({ site, page }) => {
  await site.paste(moduleCalled("mine"));
  await site.visit(site.url + linkTo("shared"));
  await site.append("; typed");
  await page.reload();
  await site.example("C++ generators");
  await expect(site.notice).toContainText("Your work on shared.ll is under Recent");
  await site.example("C++ request handler");
  await site.show("Regions");
  expect(await site.recentTitles()).toEqual(["shared.ll", "input.ll"]);
  await site.reopen("@mine");
  expect(await site.text()).toBe(moduleCalled("mine"));

  await test.step("the same link, opened twice, is one document", async () => {
    for (let i = 0; i < 2; i++) {
      await page.goto("about:blank");
      await site.visit(site.url + linkTo("twice"));
    }
    expect(await site.recentTitles()).toEqual(["twice.ll", "shared.ll", "input.ll"]);
  });

  await site.recent();
  for (const [old, title] of [
    ["input.ll", "<b>first</b>"],
    ["twice.ll", "open one"],
  ]) {
    await site.button(`Rename ${old}`).click();
    await page.getByLabel("New name").fill(title);
    await page.keyboard.press("Enter");
    await expect(site.button(`Rename ${title}`)).toBeVisible();
  }
  await site.button("Delete shared.ll").click();
  await expect(site.button("Delete shared.ll")).toHaveCount(0);
  await site.button("Undo").click();
  await expect(site.notice).toBeEmpty();
  await page.reload();
  expect(await site.recentTitles()).toEqual(["open one", "shared.ll", "<b>first</b>"]);
  await site.reopen("shared.ll");
  expect(await site.text()).toBe(`${moduleCalled("shared")}; typed`);

  await site.recent();
  await site.button("Delete shared.ll").click();
  await expect(site.notice).toContainText("Deleted shared.ll");
  await page.reload();
  await expect(page.getByText("No IR yet")).toBeVisible();
  expect(await site.recentTitles()).toEqual(["open one", "<b>first</b>"]);
});

test("undoing a paste over everything brings the document back, with its source", async ({ site, page }) => {
  await site.append("; mine");
  await site.paste(moduleCalled("pasted"));
  await site.editor.press("ControlOrMeta+z");
  await expect(page.getByRole("textbox", { name: "Source" })).toBeVisible();
  await site.append(" too");
  await page.reload();
  expect(await site.text()).toBe(`${example("server.ll")}; mine too`);
  expect(await site.recentTitles()).toEqual(["server.ll", "input.ll"]);
});

test("a tab that only looks leaves another's edit alone, and two that both edit are both kept", async ({ site, page }) => {
  await site.paste(moduleCalled("mine"));
  const newer = await anotherTab(site);
  await newer.visit();
  await newer.append("; newer");
  await page.bringToFront();
  await site.show("Regions");
  await site.show("Link");

  const third = await anotherTab(site);
  await third.visit();
  expect(await third.text()).toBe(`${moduleCalled("mine")}; newer`);
  expect(await third.recentTitles()).toHaveLength(1);

  await page.bringToFront();
  await site.show("Workbench");
  await site.append("; older");
  await site.reopen(1);
  expect(await site.text()).toBe(`${moduleCalled("mine")}; newer`);
  await site.reopen(0);
  expect(await site.text()).toBe(`${moduleCalled("mine")}; older`);
});

test("an edit to a module of 10 MB survives a reload that comes at once", async ({ site, page }) => {
  const text = moduleCalled("large") + `; ${"padding ".repeat(12)}\n`.repeat(100_000);
  await site.open({ "large.ll": text });
  await expect.poll(() => site.recentTitles()).toEqual(["large.ll"]);
  await page.route("**/*.wasm", (route) => route.abort());
  for (const key of ";ab") {
    await site.append(key);
    await page.reload();
  }
  expect((await site.downloaded("Download the IR")).toString() === `${text};ab`).toBe(true);
});

test("a write that a reload cuts off is made by the next page", async ({ site, page }) => {
  await site.paste(moduleCalled("mine"));
  await site.recentTitles();
  // A transaction that never ends holds up all that follow it.
  await page.evaluate(async () => {
    const opening = indexedDB.open("tenon-documents");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const records = opening.result.transaction("records-1", "readwrite").objectStore("records-1");
    const spin = () => (records.get("none").onsuccess = spin);
    spin();
  });
  await site.append("; last");
  await site.paste(moduleCalled("next"));
  await page.reload();
  expect(await site.text()).toBe(moduleCalled("next"));
  await site.reopen("@mine");
  expect(await site.text()).toBe(`${moduleCalled("mine")}; last`);
});

test("where nothing can be saved, the page says so and keeps the work for as long as it is open", async ({ site, page }) => {
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await site.paste(moduleCalled("mine"));
  await expect(site.notice).toContainText("not letting the page save");
  await site.example("C++ generators");
  await expect(page.getByText("1 of 2, by size")).toBeVisible();
  await site.reopen("@mine");
  expect(await site.text()).toBe(moduleCalled("mine"));
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.accept();
});

test("a file that is opened while bitcode loads is the one that stays", async ({ site, page, shell }) => {
  shell.write("slow.ll", coroutine(10));
  shell.run("tenon opt slow.ll -o slow.bc");
  // The worker's answers are held until the second file is open.
  const worker = page.workers()[0];
  await worker.evaluate(() => {
    const post = self.postMessage.bind(self);
    self.postMessage = (reply) => (self.release = () => ((self.postMessage = post), post(reply)));
  });
  await site.open(shell.files("slow.bc"));
  await expect(page.getByRole("progressbar", { name: "Reading slow.bc" })).toBeVisible();
  await site.open({ "small.ll": moduleCalled("small") });
  await expect(page.getByRole("heading", { name: /^small.ll/ })).toBeVisible();
  await worker.evaluate(() => self.release()).catch(() => undefined); // it may have been stopped
  await site.idle();
  expect(await site.text()).toBe(moduleCalled("small"));
  expect(await site.recentTitles()).toEqual(["small.ll"]);
});

test("objects that are still being read do not take the view from a file that is opened after them", async ({ site, page }) => {
  await page.evaluate(() => {
    const read = Blob.prototype.arrayBuffer;
    const released = new Promise((resolve) => (window.release = resolve));
    File.prototype.arrayBuffer = async function () {
      if (this.name.endsWith(".o")) await released;
      return read.call(this);
    };
  });
  await site.drop({ "greet.o": example("x86_64/greet.o") });
  await site.drop({ "small.ll": moduleCalled("small") });
  await expect(page.getByRole("heading", { name: /^small.ll/ })).toBeVisible();
  await page.evaluate(() => window.release());
  await expect.poll(() => site.recentTitles()).toEqual(["greet.o", "small.ll"]);
  await expect(page.locator("nav [aria-current]")).toHaveText("Frames");
});

test("a link's files can be had back after one is replaced or all are removed, and its settings stay", async ({ site, page }) => {
  await site.drop({ "greet.o": example("x86_64/greet.o"), "libtiny.a": example("x86_64/libtiny.a") });
  await page.getByLabel("Base address").fill("0x70000");
  await expect(page.locator(".figures")).toContainText("Base0x70000");
  await site.drop({ "greet.o": example("aarch64/greet.o") });
  await expect(site.notice).toContainText("Replaced greet.o");
  await site.button("Undo").click();
  expect(await site.downloaded("Download greet.o")).toEqual(example("x86_64/greet.o"));

  await site.button("Remove all").click();
  await site.show("Frames");
  await site.show("Link");
  await page.reload();
  await expect(page.getByText("Nothing to link yet")).toBeVisible();
  await expect(page.getByLabel("Base address")).toHaveValue("0x70000");
  await site.reopen(1);
  await expect(page.locator(".figures")).toContainText(/x86.64.*Base0x70000/);
});

/** Mulberry32. It returns a function that picks from a list. */
function picker(seed) {
  return (list) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), seed | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return list[((t ^ (t >>> 14)) >>> 0) % list.length];
  };
}

// SEEDS=20 runs more of them.
for (let seed = 1; seed <= Number(process.env.SEEDS ?? 1); seed++) {
  test(`every text is still in reach after random steps, seed ${seed}`, async ({ site, context }) => {
    // Documents need no WebAssembly, and loading it would be most of the work.
    await context.route("**/*.wasm", (route) => route.abort());
    const pick = picker(seed);
    const tabs = [site];
    const made = [];
    const shows = (tab, text) => expect.poll(() => tab.text()).toBe(text);
    const makes = (act) => async (tab, name) => {
      await act(tab, name);
      await shows(tab, moduleCalled(name));
      made.push(moduleCalled(name));
    };
    const steps = {
      paste: makes((tab, name) => tab.paste(moduleCalled(name))),
      open: makes((tab, name) => tab.drop({ "same.ll": moduleCalled(name) })),
      link: makes((tab, name) => tab.page.goto(tab.url + linkTo(name))),
      async type(tab, name) {
        made.push(`${await tab.text()};${name}`);
        await tab.append(`;${name}`);
      },
      async example(tab) {
        await tab.example("Rust bounds check");
        await shows(tab, example("histogram.ll").toString());
      },
      view: (tab) => tab.show(pick(["Frames", "Workbench", "Regions"])),
      async recent(tab) {
        const titles = await tab.recentTitles();
        if (titles.length > 0) await tab.reopen(pick([...titles.keys()]));
      },
      async reload(tab) {
        const before = await tab.text();
        await tab.page.reload();
        // Another tab may have typed more at its end.
        expect((await tab.text()).slice(0, before.length)).toBe(before);
      },
      async tab() {
        if (tabs.length === 2) await tabs.shift().page.close({ runBeforeUnload: true });
        tabs.push(await anotherTab(site));
        await tabs.at(-1).visit();
      },
    };
    for (let n = 0; n < 30; n++) {
      const [name, tab] = [pick([...Object.keys(steps), "type", "type"]), pick(tabs)];
      await tab.page.bringToFront();
      await test.step(`${n}: ${name} in tab ${tabs.indexOf(tab)}`, () => steps[name](tab, `s${n}`));
    }

    for (const tab of tabs) await tab.page.close({ runBeforeUnload: true });
    const last = await anotherTab(site);
    await last.visit();
    const reached = [];
    for (const n of (await last.recentTitles()).keys()) {
      await last.reopen(n);
      reached.push(await last.text());
    }
    expect(made.length).toBeGreaterThan(5);
    // Typing only ever adds to a text's end.
    expect(made.filter((text) => !reached.some((each) => each.startsWith(text)))).toEqual([]);
  });
}
