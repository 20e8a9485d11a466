import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { WASI } from "node:wasi";
import { expect, need, test } from "./fixtures.js";

const status = (page) => page.locator(".program .figures dd").first();

test("the examples print what the command prints, at both levels and after an edit", async ({ site, page, home }) => {
  const compare = async (last) => {
    await expect(page.getByRole("textbox", { name: "Output" })).toContainText(last);
    const command = await site.command(home);
    await expect(status(page)).toHaveText("Exit 0");
    expect(await site.text("Output")).toBe(home.run(command).toString());
    return command;
  };
  await site.example("C++ generator for wasm32");
  await compare("89");
  await site.button("Download a Linux object (.o)").click();
  await expect(site.button("For Linux on x86-64 The IR is for another target")).toBeDisabled();
  await page.keyboard.press("Escape");
  await page.getByRole("radio", { name: "-O1" }).check();
  expect(await compare("89")).toContain("-O1");

  await site.example("Generator in hand-written IR");
  await compare("29 squared is 841");
  await site.replace("%p, 30", "%p, 40");
  await compare("37 squared is 1369");

  await test.step("the download runs outside the page", async () => {
    const module = await WebAssembly.compile(await site.downloaded("Download the WebAssembly module (.wasm)"));
    const stdout = openSync(join(home.folder, "printed"), "w");
    const wasi = new WASI({ version: "preview1", stdout });
    wasi.start(await WebAssembly.instantiate(module, wasi.getImportObject()));
    closeSync(stdout);
    expect(home.read("printed").toString()).toBe(await site.text("Output"));
  });
});

for (const [title, arch] of [
  ["x86-64", "x86_64"],
  ["AArch64", "aarch64"],
]) {
  test(`the object for ${title} links, and prints what the page does`, async ({ site, home }) => {
    await site.show("Run");
    await site.button("Download a Linux object (.o)").click();
    home.write("primes.o", await site.downloaded(`For Linux on ${title}`));
    const printed = home.run(`'${need(`${arch}-linux-gnu-gcc`)}' -static primes.o && '${need(`qemu-${arch}`)}' a.out`).toString();
    expect(printed).toContain("29 squared is 841");
    expect(printed).toBe(await site.text("Output"));
  });
}

const program = (body, rest = "") => `@text = constant [6 x i8] c"again\\00"
declare i32 @puts(ptr)
define i32 @main() {
  call i32 @puts(ptr @text)
${body}
}
${rest}`;

test("a trap names its function, a loop can be stopped, and output has a limit", async ({ site, page }) => {
  await site.show("Run");
  await site.paste(program("  ret i32 7"));
  await expect(status(page)).toHaveText("Exit 7");

  await site.paste(program("  call void @_Z4failv()\n  ret i32 0", "define void @_Z4failv() {\n  unreachable\n}"));
  await expect(page.locator(".trap")).toContainText("In fail(), called from main");
  await site.button("fail()").click();
  await expect(page.locator(".editor .line-main")).toContainText("define void @_Z4failv");

  await site.paste(
    program(
      "  %n = call i32 @deep(i32 1)\n  ret i32 %n",
      "define i32 @deep(i32 %x) {\n  %y = call i32 @deep(i32 %x)\n  %z = mul i32 %y, %y\n  ret i32 %z\n}",
    ),
  );
  await expect(page.locator(".trap")).toContainText(/stack.*In deep/i);

  const greedy =
    "  br label %loop\nloop:\n  %p = call ptr @_Znwm(i64 100000000)\n  store volatile i8 1, ptr %p\n  br label %loop";
  await site.paste(program(greedy, "declare ptr @_Znwm(i64)"));
  await expect(page.locator(".trap")).toContainText("Out of memory");

  await site.paste(program("  br label %loop\nloop:\n  call i32 @puts(ptr @text)\n  br label %loop"));
  await expect(page.locator(".trap")).toContainText("stopped after 1 MiB of output");

  const endless = program("  br label %loop\nloop:\n  br label %loop");
  await site.drop({ "endless.ll": endless });
  await expect(status(page)).toHaveText("Running");
  await site.button("Stop").click();
  await expect(status(page)).toHaveText("Stopped");
  expect(await site.text("Output")).toBe("again\n");

  await test.step("an edit replaces a program that is still running", async () => {
    await site.button("Run again").click();
    await expect(status(page)).toHaveText("Running");
    await site.replace("loop:", "loop: ret i32 3 never:");
    await expect(status(page)).toHaveText("Exit 3");
  });

  await test.step("an error hides the Stop button, and so stops the program", async () => {
    await site.replace("ret i32 3 never:", " ");
    await expect(status(page)).toHaveText("Running");
    await site.append("oops");
    await expect(site.alert).toContainText("Line");
    await expect(status(page)).toHaveText("Stopped");
  });

  await site.drop({ "native.ll": `target triple = "x86_64-unknown-linux-gnu"\n${program("  ret i32 0")}` });
  await expect(site.alert).toContainText("wasm32");
  await site.button("Download a Linux object (.o)").click();
  await expect(site.button("For Linux on AArch64 The IR is for another target")).toBeDisabled();
  await expect(site.button("For Linux on x86-64")).toBeEnabled();
});

test("the line for clang gives a program that runs", async ({ site, home }) => {
  await site.show("Run");
  home.write("file.c", 'int printf(const char *, ...);\nint main(void) { printf("%s %d\\n", "tenon", 6 * 7); }');
  home.run((await site.copied("Copy the compiler's command")).replace("clang", `'${need("clang-22")}'`));
  await site.paste(home.read("file.ll").toString());
  expect(await site.text("Output")).toBe("tenon 42\n");
});
