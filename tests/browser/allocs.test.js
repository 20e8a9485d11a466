import { expect, need, test } from "./fixtures.js";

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
        `${alloc.bytes}`,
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

const kernels = `using InteractiveUtils
mutable struct Cell; x::Float64; y::Float64; end
@noinline keep(c) = (global kept = c; nothing)
escapes(x) = (keep(Cell(x, 1)); x)
function merged(x) # Julia allocates both, though Tenon's pass would not
    a, b = Cell(x, 1), Cell(2, x)
    for i in 1:unsafe_trunc(Int, 10x); (isodd(i) ? a : b).x += i; end
    a.x * b.x
end
nothing_at_all(x) = (x, 2x, 3x)
measured(f::F, cell) where F = @allocated cell.y = first(f(cell.x))
for f in (escapes, merged, nothing_at_all)
    types = (Float64,)
    measured(f, Cell(1.5, 0))
    println("----- ", measured(f, Cell(1.5, 0)))
    RECIPE
end`;

test("with the line for Julia, the page counts the bytes that @allocated does", async ({ site, page, home }) => {
  await site.show("Allocations");
  home.write("dump.jl", kernels.replace("RECIPE", await site.copied("Copy the compiler's command")));
  for (const julia of ["julia-1.10", "julia-1.12"]) {
    const printed = home.run(`'${need(julia)}' --startup-file=no --color=no dump.jl`).toString();
    const dumps = Array.from(printed.matchAll(/^----- (\d+)\n([^]*?)(?=^-----|$(?![^]))/gm), ([, bytes, ir]) => [
      Number(bytes),
      ir,
    ]);
    expect(dumps.map(([bytes]) => bytes > 0)).toEqual([true, true, false]);
    for (const [bytes, ir] of dumps) {
      await site.paste(ir);
      if (bytes === 0) await expect(page.getByText("No allocations in this module")).toBeVisible();
      else {
        await page.getByRole("radio", { name: /On the heap/ }).check();
        const rows = await site.rows("Allocations");
        expect(rows.reduce((sum, row) => sum + Number(row[2]), 0)).toBe(bytes);
        await expect(page.getByRole("radio", { name: /would remove/ })).toHaveCount(0);
      }
    }
  }
});

test("Julia IR that has only boxes is rewritten by alloc-opt", async ({ site, page }) => {
  await site.show("Allocations");
  await site.paste(`define i64 @julia_f_1(i64 %x) {
  %stack = call ptr @julia.get_pgcstack()
  %box = call ptr addrspace(10) @ijl_box_int64(i64 %x)
  %inner = addrspacecast ptr addrspace(10) %box to ptr addrspace(11)
  %y = load i64, ptr addrspace(11) %inner
  ret i64 %y
}
declare ptr @julia.get_pgcstack()
declare ptr addrspace(10) @ijl_box_int64(i64)`);
  await expect(page.locator(".banner")).toContainText("not what Julia allocates");
  await site.button("Show the rewrite").click();
  await expect(site.passes).toHaveValue("alloc-opt");
  await expect(page.locator(".line-removed").first()).toContainText("@ijl_box_int64");
});

test("allocators go by their source names", async ({ site, page }) => {
  await site.show("Allocations");
  await site.paste("define ptr @f() {\n  %p = call ptr @_Znwm(i64 8) builtin\n  ret ptr %p\n}\ndeclare ptr @_Znwm(i64)");
  await expect(page.getByRole("gridcell", { name: "operator new(unsigned long)", exact: true })).toBeVisible();
});

test("long names of templates are folded, here and in the lists of functions", async ({ site, page, home }) => {
  home.write(
    "long.cpp",
    `template <class...> struct ATupleWithALongName {};
using Long = ATupleWithALongName<ATupleWithALongName<int, long>, ATupleWithALongName<char>>;
template <class T> T keep(T, T, int *);
template <class T> struct Box { template <class U> Long fill(U); bool operator<(T); };
template <class T> template <class U> Long Box<T>::fill(U u) { return keep(u, u, new int); }
template <class T> bool Box<T>::operator<(T) { return true; }
template Long Box<Long>::fill(Long);
template struct Box<Long>;`,
  );
  home.run(`'${need("clang++-22")}' -O1 -S -emit-llvm long.cpp`);
  await site.show("Allocations");
  await site.open(home.files("long.ll"));
  await expect(page.getByRole("gridcell", { name: "Box<…>::fill<…>(ATupleWithALongName<…>)", exact: true })).toBeVisible();
  await expect(page.locator(".trace > p")).toContainText(/^Passed to keep(<…>\(…\))?\.$/);
  await page.setViewportSize({ width: 1280, height: 800 });
  const top = async (locator) => (await locator.boundingBox()).y;
  expect(await top(site.button("Copy command"))).toBeCloseTo(await top(page.getByLabel("Search")), -1);

  await site.show("Regions");
  await site.pick("Function", "operator<");
  await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue("Box<…>::operator<(ATupleWithALongName<…>)");
});
