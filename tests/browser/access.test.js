// Accessibility, and text that must stay text.

import AxeBuilder from "@axe-core/playwright";
import { example, expect, test } from "./fixtures.js";
import { scenes } from "./host.js";
import { coroutine } from "./inputs.js";

async function expectNoViolation(page, what, only) {
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"], ...(only && { runOnly: only }) });
  const serious = (await axe.analyze()).violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) =>
        nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 120)}: ${node.failureSummary}`),
      ),
      what,
    )
    .toEqual([]);
}

test("axe finds nothing serious in any view or theme, and a narrow screen does not scroll sideways", async ({ site, page }) => {
  for (const [view, arrange] of Object.entries(scenes)) {
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.emulateMedia({ colorScheme: "light" });
    await site.show(view);
    await arrange(page);
    await site.idle();
    await expectNoViolation(page, view);
    await page.emulateMedia({ colorScheme: "dark" });
    await expectNoViolation(page, `${view}, dark`, ["color-contrast"]);
    await page.setViewportSize({ width: 360, height: 740 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
  }
  await site.show("Frames");
  await site.paste("define dso_local void @f() #0 {\n  ret void, !dbg !7\n}");
  await expect(site.alert).toBeVisible();
  await site.recent();
  await expectNoViolation(page, "an error and the Recent list, narrow");
});

test("the keyboard alone chooses a field, extracts a region and changes the theme", async ({ site, page }) => {
  const tabTo = async (locator, key = "Tab") => {
    for (let i = 0; i < 40 && !(await locator.evaluate((element) => element === document.activeElement)); i++)
      await page.keyboard.press(key);
    await expect(locator).toBeFocused();
  };
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await tabTo(page.getByRole("grid", { name: "Fields" }));
  await press("ArrowDown", "ArrowDown", "ArrowDown");
  await expect(page.locator(".reason b")).toHaveText("promise");

  await press("ArrowRight", "ArrowRight");
  await expect(page.locator(".reason b")).toHaveText("Suspend 1");

  await tabTo(site.button("Regions"), "Shift+Tab");
  await press("Enter");
  await tabTo(page.getByRole("listbox", { name: "Blocks" }));
  await press("End", "Space");
  await expect(site.button("Extract")).toBeEnabled();
  await tabTo(site.button("Extract"));
  await press("Enter");
  await expect(site.notice).toContainText("Extracted 1 block");

  await tabTo(site.button("Switch between light and dark"), "Shift+Tab");
  await press("Enter");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(23, 25, 29)");
});

test("markup in names shows as text, and in a command stays one word", async ({ site, page, shell }) => {
  const markup = "<img src=x onerror=alert('$HOME')>";
  const expectText = async (where) => {
    await expect(page.locator(where).first()).toContainText(markup);
    await expect(page.locator("img")).toHaveCount(1); // the logo
  };
  const quoted = `"${markup}"`;
  const text = coroutine(10, quoted).replaceAll("%value0", `%${quoted}`).replaceAll("step3", `"${markup};:"`);
  shell.write(`${markup}.ll`, text);
  await site.open({ [`${markup}.ll`]: text });
  await expectText(".pane-title h2");
  await expectText(".table");
  await expectText(".picture");
  expect(shell.json(await site.command(shell)).frames[0].function).toBe(markup);
  await site.show("Workbench");
  await expectText(".line-title");
  await site.show("Allocations");
  await expectText(".table");
  await site.show("Regions");
  await site.pick("Go to a block", "<img");
  await page.getByRole("option", { name: markup }).click();
  await expectText(".block[aria-selected=true]");
  await site.paste(`define void @f() {\n  call void @${quoted}()\n  ret void\n}`);
  await expectText(".failure");

  await test.step("a block's name survives the command", async () => {
    const blocks = `define void @f() {\n  br label %"a;b:c"\n"a;b:c":\n  br label %end\nend:\n  ret void\n}\n`;
    await site.paste(blocks);
    await page.getByRole("option", { name: "%a;b:c" }).click();
    shell.run(await site.command(shell));
    expect(shell.read("input.out.ll").toString()).toContain('@"f.a;b:c"(');
  });

  await test.step("a symbol", async () => {
    const renamed = (name) =>
      Buffer.from(example(`x86_64/${name}`).toString("latin1").replaceAll("print_number", "<img src=x >"), "latin1");
    await site.open({ "greet.o": renamed("greet.o"), [`${markup}.a`]: renamed("libtiny.a") });
    await expect(page.getByRole("cell", { name: "<img src=x >", exact: true })).toBeVisible();
    await expectText(".memory-map");
  });

  await test.step("the policy allows no other origin and no inline script", async () => {
    const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");
    expect(policy).toContain("default-src 'none'; script-src 'self' 'wasm-unsafe-eval';");
    expect(policy).toContain("connect-src 'self';");
  });
});
