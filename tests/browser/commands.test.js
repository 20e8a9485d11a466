// Each view's Command gives what the page shows: for a file, for bitcode, and after an edit.

import { example, examples, expect, need, test } from "./fixtures.js";

/** For each view: its input, an edit that changes the result, and a check of the page against a command. */
const views = {
  Frames: {
    input: "server.ll",
    edit: ["alloca [256 x i8]", "alloca [900 x i8]"],
    async check({ site, home }, command) {
      const { fields } = home.json(command).frames[0];
      expect((await site.rows("Fields")).map((row) => row.slice(0, 3))).toEqual(
        fields.map((f) => [`${f.offset}`, `${f.size}`, f.name]),
      );
    },
  },
  Workbench: {
    input: "server.ll",
    edit: ["alloca [256 x i8]", "alloca [900 x i8]"],
    async check({ site, home }, command) {
      home.run(command);
      expect(body(await site.downloaded("Download as text (.ll)"))).toBe(body(home.read("mine.out.ll")));
    },
  },
  Regions: {
    input: "checksum.ll",
    edit: ["@checksum(", "@renamed("],
    arrange: (page) => page.getByRole("row", { name: /^Loop at/ }).click(),
    async check({ site, home }, command) {
      home.run(command);
      await site.button("Extract").click();
      await expect(site.notice).toContainText("Extracted");
      expect(body(await site.text())).toBe(body(home.read("mine.out.ll")));
      await site.button("Undo").click();
    },
  },
  Allocations: {
    input: "buffers.ll",
    edit: ["@malloc(i64 noundef 64)", "@malloc(i64 noundef 9000)"],
    async check({ site, home }, command) {
      const reasons = home
        .json(command)
        .allocs.map(({ size, reason }) => [size.toLocaleString("en"), reason.replaceAll("`", "")]);
      expect((await site.rows("Allocations")).map((row) => [row[2], row.at(-1)])).toEqual(reasons);
    },
  },
};

/** The first line of a module names the file that it was read from. */
const body = (text) => text.toString().replace(/^; ModuleID.*/, "");

for (const [view, { input, edit, arrange, check }] of Object.entries(views)) {
  test(`${view}: the command reproduces the page`, async ({ site, page, home }) => {
    const compare = async (reads) => {
      await site.idle();
      await arrange?.(page);
      const command = await site.command(home);
      expect(command).toMatch(reads);
      await check({ site, home }, command);
    };
    await site.show(view);
    home.write("mine.ll", example(input));
    home.run("tenon opt mine.ll -o mine.bc && rm mine.ll");
    await site.open(home.files("mine.bc"));
    await expect(page.getByRole("heading", { name: /^mine.ll/ })).toBeVisible();
    await compare(/ mine\.bc\b/);

    // The file on the disk is the old one from here on.
    home.write("mine.ll", example(input));
    await site.replace(...edit);
    expect(await site.copied("Copy the IR")).toContain(edit[1]);
    await compare(/ mine-[0-9a-f]{6}\.ll\b/);
  });
}

for (const [view, source] of [
  ["Frames", `#include "${examples}/sources/server.cpp"`],
  [
    "Allocations",
    "static int at(int *p, int i) { return p[i]; }\nint f(int i) { int *p = new int[9](), n = at(p, i); delete[] p; return n; }",
  ],
]) {
  test(`${view}: after -O1 the result differs, and the command reproduces it`, async ({ site, page, home }) => {
    home.write("mine.cpp", source);
    home.run(`'${need("clang++-22")}' -std=c++20 -fno-exceptions -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm mine.cpp`);
    await site.show(view);
    await site.open(home.files("mine.ll"));
    await expect(page.getByRole("heading", { name: /^mine.ll/ })).toBeVisible();
    await site.idle();
    const table = view === "Frames" ? "Fields" : view;
    const before = await site.rows(table);
    await page.getByLabel("After -O1").check();
    await views[view].check({ site, home }, await site.command(home));
    expect(await site.rows(table)).not.toEqual(before);
  });
}

test("Regions: after an extraction, the command reads the new text", async ({ site, page, home }) => {
  await site.show("Regions");
  home.write("mine.ll", example("checksum.ll"));
  await site.open(home.files("mine.ll"));
  await expect(page.getByRole("heading", { name: /^mine.ll/ })).toBeVisible();
  await page.getByRole("row", { name: /^Loop at/ }).click();
  await site.button("Extract").click();
  await expect(site.notice).toContainText("Extracted");
  await site.show("Workbench");
  await site.passes.fill("");
  home.run(await site.command(home));
  expect(home.read("mine.out.out.ll").toString()).toContain("@checksum.for.body(");
  expect(await site.recentTitles()).toEqual(["mine.out.ll", "mine.ll"]);
});

test("the command of an older build does not read the rebuilt file", async ({ site, page, home }) => {
  for (const input of ["generator.ll", "server.ll"]) {
    home.write("mine.ll", example(input));
    await site.open(home.files("mine.ll"));
    await expect(page.getByRole("heading", { name: /^mine.ll/ })).toContainText(
      `${example(input).toString().split("\n").length} lines`,
    );
  }
  await page.reload();
  expect(await site.command(home)).toMatch(/ mine\.ll$/);
  await site.reopen(1);
  await expect(page.getByText("1 of 2, by size")).toBeVisible();
  await views.Frames.check({ site, home }, await site.command(home));
});

test("Link: the command reproduces the image of an example, and of two files with one name", async ({ site, page, home }) => {
  await site.show("Link");
  home.run(await site.command(home));
  expect(await site.downloaded("Download")).toEqual(home.read("a.out"));

  // An archive may come twice, and gives nothing the second time.
  await page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    ["greet.o", "libtiny.a", "libtiny.a"].map((name) => [name, [...home.read(name)]]),
  );
  await expect(page.locator(".files code")).toHaveText(["greet.o", "libtiny.a", "libtiny-2.a"]);
  await page.getByLabel("Base address").fill("0x20000");
  home.run(await site.command(home));
  expect(await site.downloaded("Download")).toEqual(home.read("a.out"));
});
