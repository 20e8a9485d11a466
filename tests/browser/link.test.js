import { example, expect, need, test } from "./fixtures.js";

test("objects of each architecture link as on the command line", async ({ site, page, shell }) => {
  for (const folder of ["x86_64", "aarch64", "armv7a"]) {
    await site.drop({ "greet.o": example(`${folder}/greet.o`), "libtiny.a": example(`${folder}/libtiny.a`) });
    const map = shell.json(`cd ${folder} && tenon link -o a.out greet.o libtiny.a`);
    await expect(page.locator(".figures")).toContainText(`Architecture${map.arch} `);
    expect(await site.downloaded("Download")).toEqual(shell.read(`${folder}/a.out`));
    await expect(page.locator(".memory-map .section > code")).toHaveText(
      map.sections.flatMap(({ address, name, rights }) => [address, name, rights]),
    );
    const tables = {
      Symbols: map.symbols.map((s) => [s.address, `${s.size}`, s.demangled, s.scope, s.section, s.origin]),
      Relocations: map.relocations.map((r) => [r.address, r.type, r.symbol, `${r.addend}`, r.target, r.value, r.origin]),
      Members: map.members.map((m) => [m.name, m.symbol, m.neededBy]),
    };
    for (const [name, rows] of Object.entries(tables)) {
      await page.getByRole("radio", { name }).check();
      expect(rows.length).toBeGreaterThan(2);
      expect(await site.rows(name)).toEqual(rows);
    }
  }

  await test.step("an input's colour searches for it", async () => {
    await page.getByRole("radio", { name: "Symbols" }).check();
    await page.getByRole("button", { name: /^libtiny.a\(print.o\)/ }).click();
    expect((await site.rows("Symbols")).map((row) => row[2])).toEqual(["print", "bytes_printed"]);
  });

  await test.step("options reach the image and the command", async () => {
    await site.button("Remove libtiny.a").click();
    await expect(site.alert).toContainText("print_number");
    await page.getByLabel("Fixed symbols").fill("print");
    await expect(site.alert).toContainText("NAME=ADDRESS");
    await page.getByLabel("Fixed symbols").fill("print = 0x9000, print_number=0x9100 leave=0x9200");
    await page.getByLabel("Base address").fill("0x8000");
    await page.getByRole("radio", { name: "Flat image" }).check();
    await site.idle();
    shell.run(`cd armv7a && ${await site.command(shell)}`);
    await expect(page.locator(".figures")).toContainText("Base0x8000");
    expect(await site.downloaded("Download")).toEqual(shell.read("armv7a/image.bin"));
  });
});

test("Download waits for the link that is running, a bad address names its field, and tables go back to the top", async ({
  site,
  page,
}) => {
  await page.setViewportSize({ width: 1366, height: 560 });
  await site.show("Link");
  const table = page.getByRole("table", { name: "Symbols" });
  for (const change of [() => site.button("Symbol").click(), () => page.getByLabel("Search").fill("0x")]) {
    await table.evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    expect(await table.evaluate((pane) => pane.scrollTop)).toBeGreaterThan(0);
    await change();
    await expect.poll(() => table.evaluate((pane) => pane.scrollTop)).toBe(0);
  }

  await page.getByLabel("Base address").fill("40g000");
  await expect(site.alert).toContainText("Base address: “40g000” is not an address");
  await page.getByLabel("Base address").fill("");
  await page.getByLabel("Fixed symbols").fill("print=here");
  await expect(site.alert).toContainText("Fixed symbols, print: “here” is not an address");
  await page.getByLabel("Fixed symbols").fill("");
  await site.idle();

  // The worker is held up, so that the link lasts for as long as the test needs.
  await page.workers()[0].evaluate(() => (self.postMessage = () => undefined));
  await page.getByLabel("Base address").fill("0x8000");
  await expect(site.button("Download")).toBeDisabled();
  await expect(site.button("Copy command")).toBeDisabled();
});

test("what was pruned is listed, and can be kept", async ({ site, page, home }) => {
  const others = Array.from({ length: 300 }, (_, i) => `void used${i}(void) {}`);
  home.write(
    "boot.c",
    `void _start(void) {}\n${others.join("\n")}\n__attribute__((section(".vectors"))) void *table[] = {_start};`,
  );
  home.run(`'${need("clang-22")}' -O1 -ffreestanding -fno-pic -c boot.c`);
  await site.open(home.files("boot.o"));
  await expect(page.locator(".banner")).toContainText(".vectors");
  await page.getByRole("radio", { name: /^Pruned/ }).check();
  const { pruned } = home.json(await site.command(home));
  expect((await site.rows("Pruned")).map((row) => row.slice(1))).toEqual(
    pruned.map(({ size, name, symbols, origin }) => [`${size}`, name, symbols.join(", "), origin]),
  );

  await site.button("Keep .vectors").click();
  await expect(page.getByLabel("Keep", { exact: true }).first()).toHaveValue(".vectors");
  await expect(page.locator(".memory-map")).toContainText(".vectors");
  const { symbols } = home.json(await site.command(home));
  expect(await site.downloaded("Download")).toEqual(home.read("a.out"));

  await test.step("the symbols past the first screens follow", async () => {
    await page.getByRole("radio", { name: `Symbols ${symbols.length}` }).check();
    await expect(page.getByRole("table", { name: "Symbols" })).toHaveAttribute("aria-rowcount", `${symbols.length + 1}`);
    expect((await site.rows("Symbols")).map((row) => row[2])).toEqual(symbols.map((symbol) => symbol.name));
  });
});
