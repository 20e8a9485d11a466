// The page's advice is followed to the letter, with a real compiler in place of Compiler Explorer.

import { example, examples, expect, need, test } from "./fixtures.js";

/** What the site's filters leave of a compiler's output. */
const filters = {
  directives: (ir) => ir.replace(/^(!|target |source_filename).*\n/gm, "").replace(/,? !(?!dbg)[\w.]+ !\d+/g, ""),
  attributes: (ir) => ir.replace(/^(!|target |source_filename|attributes ).*\n/gm, "").replace(/,? (![\w.]+ !|#)\d+/g, ""),
  demangling: (ir) => ir.replaceAll("@_Z5serveP6Socket", "@serve(Socket*)"),
  length: (ir) => `${ir.split("\n").slice(0, 300).join("\n")}\n[truncated; too many lines]`,
};

test("filtered, cut and split IR each lead to flags that work", async ({ site, page, shell }) => {
  // The site adds -g and -S before the user's flags.
  const compile = (flags) => shell.run(`'${need("clang++-22")}' -g -S -o - ${flags} '${examples}/sources/server.cpp'`).toString();
  await site.paste(compile("-std=c++20 -O2 -emit-llvm"));
  await expect(site.alert).toContainText("The coroutines in this IR are already split");
  await site.alert.getByRole("button", { name: "Copy the flags" }).click();
  await expect(site.notice).toContainText("Copied");
  const flags = await page.evaluate(() => navigator.clipboard.readText());

  const whole = compile(flags);
  for (const [name, filter] of Object.entries(filters)) {
    await site.paste(filter(whole));
    await expect(page.locator(".view .advice"), name).toContainText(
      name === "length" ? "cut this output short" : "This IR looks filtered",
    );
    await expect(page.locator(".view .advice")).toContainText("untick");
  }

  for (const text of [whole, compile(`${flags} -g0`)]) {
    shell.write("pasted.ll", text);
    await site.paste(text);
    await expect(site.alert).toHaveCount(0);
    await expect(page.locator(".figures")).toContainText(`Frame${shell.json("tenon explain frames pasted.ll").frames[0].size} B`);
  }
});

test("a file that is cut short is not blamed on Compiler Explorer", async ({ site, page }) => {
  const whole = example("server.ll").toString();
  for (const end of [whole.indexOf("call i8 @llvm.coro.suspend"), whole.indexOf("\nattributes #")]) {
    await site.open({ "cut.ll": whole.slice(0, end) });
    await expect(page.getByRole("heading", { name: `${whole.slice(0, end).split("\n").length} lines` })).toBeVisible();
    await site.idle();
    await expect(page.locator(".view .advice")).toContainText("seems to be cut short");
    await expect(page.locator(".view .advice")).not.toContainText("Compiler Explorer");
  }
});

test("each view's line for clang gives input that the view takes", async ({ site, page, shell }) => {
  const sources = { Frames: "server.cpp", Workbench: "checksum.c", Regions: "checksum.c", Allocations: "buffers.c" };
  const shows = { Frames: ".picture .field", Workbench: ".line-removed", Regions: ".block.loop", Allocations: ".verdict.stack" };
  need("clang-22");
  for (const [view, source] of Object.entries(sources)) {
    await site.show(view);
    if (view === "Workbench") await site.passes.fill("mem2reg");
    if (view !== "Frames") await page.getByRole("radio", { name: "clang" }).check();
    const command = await site.copied("Copy the compiler's command");
    await site.paste(
      shell.run(`${command.replace(" ", "-22 ").replace(/file\.\w+/, `'${examples}/sources/${source}'`)} -o -`).toString(),
    );
    await expect(page.locator(shows[view]).first()).toBeVisible();
    await expect(site.alert).toHaveCount(0);
  }
});

test("the line for alloc-opt gives Julia IR that it takes, with typed pointers and without", async ({ site, page, shell }) => {
  await site.show("Allocations");
  await page.getByRole("radio", { name: "Julia, for alloc-opt" }).check();
  const call = await site.copied("Copy the compiler's command");
  shell.write("dump.jl", `using InteractiveUtils\ninclude(ARGS[1])\nf, types = simulate, (Float64, Float64, Int)\n${call}`);
  for (const julia of ["julia-1.10", "julia-1.12"]) {
    await site.paste(
      shell.run(`'${need(julia)}' --startup-file=no --color=no dump.jl '${examples}/sources/particles.jl'`).toString(),
    );
    await expect(page.getByRole("row", { name: /Stays on the heap.*passed to record/ })).toBeVisible();
  }
});
