import { expect, test } from "./fixtures.js";

const verdicts = {
  removed: "Removed",
  split: "Split into values",
  stack: "Moved to the stack",
  sunk: "Sunk to its escape",
  heap: "Stays on the heap",
};

for (const [title, file] of [
  ["Julia mutable structs", "particles.ll"],
  ["C malloc and free", "buffers.ll"],
]) {
  test(`${title}: verdicts and paths are the command's`, async ({ site, page, shell }) => {
    await site.example(title);
    await expect(page.getByRole("grid", { name: "Allocations" })).toBeVisible();
    const { allocs } = shell.json(await site.command(shell));
    const rows = (await site.rows("Allocations")).filter(([verdict]) => verdict !== "May allocate");
    expect(rows.map(([verdict, , size, , within, reason]) => [verdict, size, within, reason])).toEqual(
      allocs.map((alloc) => [
        verdicts[alloc.verdict],
        `${alloc.size}`,
        alloc.function.replace(/^julia_simulate_\d+$/, "simulate"),
        alloc.reason.replaceAll("`", ""),
      ]),
    );

    await page.getByRole("radio", { name: /On the heap/ }).check();
    const lines = shell.read(file).toString().split("\n");
    const staying = allocs.filter(({ verdict }) => verdict === "heap");
    expect(staying.length).toBeGreaterThan(1);
    for (const [i, { path }] of staying.entries()) {
      await page.getByRole("row", { name: /Stays/ }).nth(i).click();
      await expect(page.locator(".trace .instruction")).toHaveText(path.map((step) => step.instruction));
      await page.locator(".trace button").last().click();
      await expect(page.locator(".editor .line-main")).toHaveText(lines[path.at(-1).line - 1]);
    }

    await site.button("Show the rewrite").click();
    await expect(page.locator(".line-title").last()).toContainText(": changed");
  });
}
