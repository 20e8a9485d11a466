import { example, expect, need, test } from "./fixtures.js";

const small = `define i32 @keeps(i32 %x) {
  ret i32 %x
}

define i32 @_Z7squaresi(i32 %x) {
  %slot = alloca i32   ; as people write it
  store i32 %x, ptr %slot
  %dead = add i32 %x, 1
  %y = load i32, ptr %slot
  %z = mul i32 %x,%x
  ret i32 %z
}
`;

const bodyOf = (module, name) => new RegExp(`^define [^\\n]*@${name}\\(.*?^}`, "ms").exec(module)[0];

test("the result, its downloads and its command agree with the command line", async ({ site, page, shell }) => {
  await site.show("Workbench");
  shell.run(await site.command(shell));
  const lowered = shell.read("server.out.ll").toString();
  expect(lowered).toContain("@_Z5serveP6Socket.resume(");
  expect((await site.downloaded("Download as text (.ll)")).toString()).toBe(lowered);
  expect(await site.downloaded("Download as bitcode (.bc)")).toEqual(shell.run("tenon opt -passes=coro server.ll"));

  await test.step("debug info and mangling are hidden until asked for", async () => {
    const filtered = await site.text("After");
    expect(filtered).toContain('@"serve(Socket*)"(');
    expect(filtered).not.toMatch(/!dbg|#dbg_|_Z5serve/);
    await page.getByLabel("Hide debug info").uncheck();
    await page.getByLabel("Demangle").uncheck();
    await site.pick("Function", "whole");
    expect((await site.text("Output")).trimEnd()).toBe(lowered.trimEnd());
  });

  await test.step("one pass of one function", async () => {
    await page.getByRole("radio", { name: /coro-split/ }).check();
    await site.pick("Function", "serve(Socket*) _Z5serveP6Socket");
    const shown = async (pane) => (await site.text(pane)).split("\n").filter(Boolean).slice(1);
    const after = (passes) =>
      bodyOf(shell.run(`tenon opt -S -passes=${passes} server.ll`).toString(), "_Z5serveP6Socket")
        .split("\n")
        .filter(Boolean);
    expect(await shown("Before")).toEqual(after("coro-early"));
    expect(await shown("After")).toEqual(after("coro-early,coro-split"));
  });

  await test.step("statistics and timing", async () => {
    await page.getByText("Statistics and timing").click();
    const printed = shell.run("tenon opt -passes=coro -stats -disable-output server.ll 2>&1").toString();
    const rows = await site.rows("Statistics");
    expect(rows.length).toBeGreaterThan(2);
    for (const [value, name, pass] of rows) expect(printed).toMatch(new RegExp(`\\b${value} +${pass}\\W+${name}`));
    await page.getByRole("radio", { name: "Timing" }).check();
    expect((await site.rows("Timing")).map((row) => row[1])).toContain("coro-split");
  });
});

test("the diff follows the passes and the text, and errors are marked on their line", async ({ site, page, shell }) => {
  await site.show("Workbench");
  await site.paste(small);
  await expect(page.getByText("Nothing changed")).toBeVisible();
  await site.passes.fill("");
  await site.button("Add a pass").click();
  await page.getByRole("button", { name: /^mem2reg/ }).click();
  await page.getByRole("radio", { name: "Diff" }).check();
  await expect(page.locator(".line-title")).toHaveText(["; squares(int): changed"]);
  await expect(page.locator(".line-removed")).toHaveText([/%slot = alloca/, /store/, /load/]);
  await expect(page.locator(".line-added")).toHaveCount(0);

  await site.passes.fill("mem2reg,dce");
  await page.getByRole("radio", { name: /^dce/ }).check();
  await expect(page.locator(".line-removed")).toHaveText([/%dead/]);
  await page.getByLabel("Hide unchanged").uncheck();
  await expect(page.locator(".line-title")).toHaveText(["; keeps: unchanged", "; squares(int): changed"]);

  await site.editor.press("ControlOrMeta+Home");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  await page.keyboard.type("yz");
  shell.write("input.ll", small.replace("ret i32 %x\n", "ret i32 %xyz\n"));
  const [, line, column, message] = /:(\d+):(\d+): error: (?:in function \S+ )?(.*)/.exec(
    shell.run("tenon verify input.ll 2>&1 || true"),
  );
  await expect(site.alert).toContainText(`Line ${line}, column ${column}`);
  await expect(site.alert).toContainText(message);
  await expect(page.locator(".line-error")).toHaveText("  ret i32 %xyz");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("%xyz");
  await expect(site.button("Download as text (.ll)")).toBeDisabled();
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await expect(page.locator(".line-error, .failure")).toHaveCount(0);

  await test.step("typed pointers are no change", async () => {
    await site.paste(small.replaceAll("ptr %slot", "i32* %slot"));
    await site.passes.fill("dce");
    await expect(page.locator(".line-removed")).toHaveText([/%dead/, /%y = load/]);
  });

  await site.passes.fill("no-such-pass");
  await expect(site.alert).toContainText("no-such-pass");
});

test("values that are only renumbered are no change, and one whose operand is another is", async ({ site, page }) => {
  const blocks = Array.from({ length: 8 }, (_, i) => {
    const n = 5 + 3 * i;
    return `${n}:\n  %${n + 1} = load i32, ptr %0\n  %${n + 2} = add i32 %${n + 1}, %${n - 1}\n  br label %${n + 3}\n`;
  });
  const text = (first) => `define i32 @f(ptr %0) {\n${first}\n  br label %5\n${blocks.join("")}29:\n  ret i32 %28\n}\n`;
  await site.show("Workbench");
  await page.getByRole("radio", { name: "Diff" }).check();
  await site.passes.fill("dce");
  await site.paste(text("  %2 = load i32, ptr %0\n  %3 = mul i32 %2, 7\n  %4 = add i32 %2, 1"));
  await expect(page.locator(".line-removed, .line-added")).toHaveText(["  %3 = mul i32 %2, 7"]);

  await site.passes.fill("mem2reg");
  await site.paste(
    "define i32 @f(i32 %0) {\n  %2 = alloca i32\n  store i32 %0, ptr %2\n  %3 = load i32, ptr %2\n  %4 = add i32 %3, 1\n  ret i32 %4\n}",
  );
  await expect(page.locator(".line-removed")).toHaveText([/alloca/, /store/, /load/, /add i32 %3/]);
  await expect(page.locator(".line-added")).toHaveText(["  %2 = add i32 %0, 1"]);
});

test("the diff of dce on a compiler's unnamed values has no line but those of the input", async ({ site, page, home }) => {
  home.write(
    "calls.cpp",
    `#include <map>\n#include <string>\nint count(std::map<std::string, int> &m) { return m["a"] + m["b"]; }`,
  );
  home.run(`'${need("clang++-22")}' -O1 -Xclang -disable-llvm-passes -S -emit-llvm calls.cpp`);
  await site.show("Workbench");
  await site.passes.fill("mem2reg,dce");
  await site.open(home.files("calls.ll"));
  await expect(page.getByRole("heading", { name: /^calls.ll/ })).toBeVisible();
  await site.idle();
  await page.getByRole("radio", { name: /^dce/ }).check();
  const size = async (pane) => (await site.idle(), (await site.text(pane)).split("\n").filter(Boolean).length);
  const [before, after] = [await size("Before"), await size("After")];
  await page.getByRole("radio", { name: "Diff" }).check();
  expect(after).toBeLessThan(before);
  expect(await size("Output")).toBe(before);
});

test("files open by what they hold, and one that cannot leaves the text alone", async ({ site, page, shell }) => {
  await site.show("Workbench");
  shell.run("tenon opt checksum.ll -o checksum.bc");
  await site.drop({ "checksum.bc": shell.read("checksum.bc") });
  await expect(page.getByRole("heading", { name: /^checksum.ll/ })).toBeVisible();
  expect(await site.text()).toBe(shell.run("tenon opt -S checksum.bc").toString());

  const saved = { "crlf.ll": `\ufeff${small.replaceAll("\n", "\r\n")}`, "utf16.txt": Buffer.from(`\ufeff${small}`, "utf16le") };
  for (const [name, content] of Object.entries(saved)) {
    await site.open({ [name]: content });
    await expect(site.notice).toContainText(`Opened ${name}`);
    expect(await site.text()).toBe(small);
  }

  const refusals = [
    [
      { "photo.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex") },
      "photo.png was not opened: it is not LLVM IR, bitcode, an ELF object or an archive.",
    ],
    [{ "main.cpp": "#include <vector>\nint main() {}\n" }, "it is source code, and the editor has no IR of yours that names it"],
    [{ "main.txt": "#include <vector>\nint main() {}\n" }, "this looks like C or C++ source"],
    [{ "main.obj": Buffer.from("6486030000000000", "hex") }, "it is a COFF object, and the page links only ELF"],
    [{ "main.o": Buffer.from("cffaedfe0c000001", "hex") }, "it is a Mach-O object, and the page links only ELF"],
    [{ "cut.bc": shell.read("checksum.bc").subarray(0, 200) }, "cut.bc was not opened"],
    [{ "empty.ll": "" }, "it is empty"],
    [{ "a.ll": small, "greet.o": example("x86_64/greet.o") }, "one IR file at a time"],
    [`${shell.folder}/huge.ll`, "huge.ll is 65 MiB, and the editor takes at most 64 MiB"],
    [`${shell.folder}/huge.a`, "the page links at most 256 MiB"],
  ];
  shell.run("truncate -s 65M huge.ll && cp x86_64/libtiny.a huge.a && truncate -s 257M huge.a");
  for (const [files, message] of refusals) {
    await site.open(files);
    await expect(site.notice).toContainText(message);
  }
  expect(await site.text()).toBe(small);
});

test("a job shows its progress, can be cancelled, and runs again", async ({ site, page }) => {
  await site.show("Workbench");
  // The worker is held up, so that the job lasts for as long as the test needs.
  await page.workers()[0].evaluate(() => (self.postMessage = () => undefined));
  await site.passes.fill("coro-early");
  await expect(page.getByRole("progressbar", { name: "Running passes" })).toBeVisible();
  await site.button("Cancel").click();
  await expect(site.alert).toContainText("Cancelled");
  await site.button("Run again").click();
  await expect(page.getByText(/^1 of \d+ functions changed/)).toBeVisible();

  await test.step("an edit replaces a job that is stuck", async () => {
    await site.idle();
    await page
      .workers()
      .at(-1)
      .evaluate(() => (self.postMessage = () => undefined));
    await site.passes.fill("verify");
    await expect(page.getByRole("progressbar")).toBeVisible();
    await site.passes.fill("coro");
    await expect(page.getByText(/^4 of \d+ functions changed/)).toBeVisible();
  });
});
