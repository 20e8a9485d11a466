import { expect, test } from "./fixtures.js";
import { branches, cases } from "./inputs.js";

const block = (page, name) =>
  page.getByRole("listbox", { name: "Blocks" }).getByRole("option", { name: new RegExp(`^%${name}(,|$)`) });

test("a region is chosen, explained and extracted as on the command line", async ({ site, page, shell }) => {
  await site.show("Regions");
  const { regions } = shell.json("tenon explain regions checksum.ll");
  const [loop, cold] = ["loop", "cold"].map((kind) => regions.find((region) => region.kind === kind));
  const namesOf = async (role) =>
    (await page.locator(`.block.${role} .name`).allTextContents()).map((name) => name.slice(1)).sort();
  expect(await namesOf("loop")).toEqual(loop.blocks.toSorted());
  expect(await namesOf("cold")).toEqual(cold.blocks);
  await expect(page.locator(".edge.back")).toHaveCount(1);

  await test.step("no two blocks overlap", async () => {
    const boxes = await page
      .locator(".block .body")
      .evaluateAll((all) => all.map((body) => body.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(boxes.filter((a) => boxes.some((b) => overlap(a, b)))).toEqual([]);
  });

  await test.step("dragging pans and chooses nothing, and the buttons zoom", async () => {
    const before = await block(page, "entry").boundingBox();
    await page.mouse.move(before.x + 20, before.y + 20);
    await page.mouse.down();
    await page.mouse.move(before.x + 80, before.y + 50, { steps: 3 });
    await page.mouse.up();
    expect((await block(page, "entry").boundingBox()).x).toBeCloseTo(before.x + 60, 0);
    await expect(page.getByText("Choose a region")).toBeVisible();
    await site.button("Zoom out").click();
    expect((await block(page, "entry").boundingBox()).width).toBeLessThan(before.width * 0.9);
    await site.button("Fit the graph").click();
  });

  await test.step("a region with two entries says why it cannot move", async () => {
    await block(page, "if.then6").click();
    await expect(page.locator(".editor .line-main")).toContainText("if.then6:");
    await block(page, "if.else").click();
    const [, reason] = /cannot extract the region at \S+ (.*)/.exec(
      shell.run("tenon extract --bb 'checksum:if.then6;if.else' -S checksum.ll 2>&1 || true"),
    );
    await expect(page.locator(".plan")).toContainText(`Cannot move${reason}`, { ignoreCase: true });
  });

  await block(page, "for.body").click();
  await block(page, "for.inc").click();
  await site.idle();
  await expect(page.locator(".values dd")).toHaveText([loop.inputs, loop.outputs, loop.exits].map((values) => values.join("")));
  await page.getByLabel("Pass inputs in a struct").check();
  await site.idle();
  const command = await site.copied("Copy command");
  expect(command).toContain("--aggregate-args");
  shell.run(command);
  await site.button("Extract").click();
  await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue("checksum.for.body");
  expect(await site.text()).toBe(shell.read("checksum.out.ll").toString());
  await site.button("Undo").click();
  expect(await site.text()).toBe(shell.read("checksum.ll").toString());
  await expect(page.getByText("4 blocks chosen")).toBeVisible();
});

test("functions with 5,000 blocks can be searched and cut", async ({ site, page }) => {
  await site.show("Regions");
  for (const [name, text, wanted] of [
    ["branches", branches(5000), "latch1200"],
    ["cases", cases(5000), "case4321"],
  ]) {
    await site.open({ [`${name}.ll`]: text });
    await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue(name);
    await site.pick("Go to a block", wanted);
    await block(page, wanted).click();
    await expect(page.locator(".plan")).toContainText("Can move");
    expect(await page.locator(".block").count()).toBeLessThan(100);
  }
});
