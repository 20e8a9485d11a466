import { expect, test } from "./fixtures.js";
import { branches, cases, cleanup } from "./inputs.js";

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
    await page.getByRole("button", { name: /^Go to %/ }).click();
    await expect(page.locator(".block.blamed.target")).toBeInViewport();
  });

  await block(page, "for.body").click();
  await block(page, "for.inc").click();
  await site.idle();
  await expect(page.locator(".values dd")).toHaveText([loop.inputs, loop.outputs, loop.exits].map((values) => values.join("")));
  await page.getByLabel("Pass inputs in a struct").check();
  await site.idle();
  const command = await site.command(shell);
  expect(command).toContain("--aggregate-args");
  shell.run(command);
  await site.button("Extract").dblclick();
  await expect(site.notice).toContainText("Extracted 4 blocks");
  await expect(page.getByRole("combobox", { name: "Function" })).toHaveValue("checksum.for.body");
  expect(await site.text()).toBe(shell.read("checksum.out.ll").toString());
  await expect(site.notice).toContainText("Extracted 4 blocks");
  await site.button("Undo").click();
  expect(await site.text()).toBe(shell.read("checksum.ll").toString());
  await expect(page.getByText("4 blocks chosen")).toBeVisible();
});

test("Go to a block prefers the exact name to a longer one that comes first", async ({ site, page }) => {
  await site.show("Regions");
  await site.paste("define void @f() {\n  br label %end.early\nend.early:\n  br label %end\nend:\n  ret void\n}");
  await site.pick("Go to a block", "end");
  await expect(page.locator(".block.target .name")).toHaveText("%end");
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
    await expect(page.locator(".block.target .name")).toHaveText(`%${wanted}`);
    await block(page, wanted).click();
    await expect(page.locator(".plan")).toContainText("Can move");
    expect(await page.locator(".block").count()).toBeLessThan(100);
  }
});

test("a cold region at a landing pad is extracted, as explain regions says that it can be", async ({ site, page, home }) => {
  home.write("pad.ll", cleanup);
  const [cold] = home.json("tenon explain regions pad.ll").regions;
  expect(cold).toMatchObject({ blocks: ["pad"], outlined: true });
  await site.show("Regions");
  await site.open(home.files("pad.ll"));
  await page.getByRole("row", { name: "Cold at %pad" }).click();
  await expect(page.locator(".values dd").first()).toHaveText(cold.inputs.join(""));
  home.run(await site.command(home));
  await site.button("Extract").click();
  await expect(site.notice).toContainText("Extracted 1 block");
  expect(await site.text()).toBe(home.read("pad.out.ll").toString());
});

test("in a large graph every region is listed, Fit shows all, and every edge ends at a block", async ({ site, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await site.show("Regions");
  await site.open({
    "loops.ll": branches(300).replace("head75:\n  br label %exit", "head75:\n  br i1 true, label %head0, label %exit"),
  });
  await expect(page.getByText(/^30\d blocks, /)).toBeVisible();
  expect(await site.rows("Loops and cold regions")).toHaveLength(75);
  await page.getByRole("row", { name: "Loop at %head74" }).click();
  await expect(page.locator(".plan .verdict")).toBeInViewport({ ratio: 1 });

  await site.button("Fit the graph").click();
  const [pane, whole] = await Promise.all([".graph", ".overview"].map((each) => page.locator(each).boundingBox()));
  expect(whole.y).toBeGreaterThanOrEqual(pane.y);
  expect(whole.y + whole.height).toBeLessThanOrEqual(pane.y + pane.height);

  await test.step("Go to a block comes close enough to read it", async () => {
    await site.pick("Go to a block", "head0");
    await expect(page.locator(".block.target .name")).toHaveText("%head0");
    await expect(page.locator(".block.target")).toBeInViewport();
  });

  const ends = await page.locator(".edge.back path").evaluateAll((paths) =>
    paths.map((path) => {
      const { x, y } = path.getPointAtLength(path.getTotalLength()).matrixTransform(path.getScreenCTM());
      return { x, y };
    }),
  );
  const boxes = await page.locator(".block .body").evaluateAll((all) => all.map((body) => body.getBoundingClientRect().toJSON()));
  const seen = ends.filter(({ y }) => y > pane.y && y < pane.y + pane.height - 10);
  expect(seen.length).toBeGreaterThan(1);
  expect(seen.filter(({ x, y }) => !boxes.some((box) => x > box.left && x < box.right && Math.abs(box.top - y) < 8))).toEqual([]);
});
