import { expect, test } from "./fixtures.js";
import { coroutine } from "./inputs.js";

const facts = ({ offset, size, name, type, reason }) => [`${offset}`, `${size}`, name, type, reason.replaceAll("`", "")];
const shownFacts = ([offset, size, name, , type, , reason]) => [offset, size, name, type, reason];

test("the first view is the frame that the command explains", async ({ site, page, shell }) => {
  const [frame] = shell.json(await site.copied("Copy command")).frames;
  await expect(page.getByRole("textbox", { name: "Source" })).toContainText("Task serve(Socket *client)");
  await expect(page.locator(".figures")).toContainText(`Frame${frame.size} B`);
  expect((await site.rows("Fields")).map(shownFacts)).toEqual(frame.fields.map(facts));

  await test.step("each box lies over its suspends and its bytes", async () => {
    await page.getByLabel("Bytes to scale").check();
    const ground = await page.locator(".picture .ground").boundingBox();
    for (const field of frame.fields.filter(({ size }) => size >= 64)) {
      const box = await page
        .locator(".picture .field", { hasText: `${field.name}:` })
        .locator("rect")
        .boundingBox();
      const inSuspends = (x) => Math.round(((x - ground.x) / ground.width) * frame.suspends.length);
      const inWords = (y) => 8 * Math.round((((y - ground.y) / ground.height) * frame.size) / 8);
      expect([inSuspends(box.x), inSuspends(box.x + box.width) - 1]).toEqual([field.liveAcross[0], field.liveAcross.at(-1)]);
      expect([inWords(box.y), inWords(box.y + box.height)]).toEqual([field.offset, field.offset + field.size]);
    }
    await expect(page.locator(".suspend.widest .index")).toHaveText(`${frame.widest}`);
    await expect(page.locator(".picture .padding")).toHaveCount(1);
    expect((await page.locator(".cache-lines").getAttribute("d")).match(/M/g)).toHaveLength(Math.ceil(frame.size / 64) - 1);
  });

  await test.step("a field gives its reason, and marks its definition and uses", async () => {
    const field = frame.fields.find(({ name }) => name === "started");
    await page.getByLabel("Bytes to scale").uncheck();
    await page.locator(".picture .field", { hasText: "started" }).click();
    await expect(page.locator(".reason")).toContainText(field.reason.replaceAll("`", ""), { ignoreCase: true });
    await expect(page.locator(".source .line-main")).toContainText("long started = now();");
    const lines = shell.read("server.ll").toString().split("\n");
    await expect(page.locator(".editor .line-main")).toHaveText(lines[field.line - 1]);
    await page.locator(".editor .cm-scroller").evaluate((pane, line) => pane.scrollTo(0, (line - 3) * 19), field.useLines.at(-1));
    await expect(page.locator(".editor .line-other").last()).toHaveText(lines[field.useLines.at(-1) - 1]);
  });

  await test.step("the table sorts", async () => {
    await site.button("Size").click();
    await site.button("Size").click();
    expect((await site.rows("Fields")).map((row) => Number(row[1]))).toEqual(
      frame.fields.map(({ size }) => size).sort((a, b) => b - a),
    );
  });

  await test.step("the frame follows the text", async () => {
    shell.write("edited.ll", shell.read("server.ll").toString().replace("alloca [256 x i8]", "alloca [1024 x i8]"));
    await site.paste(shell.read("edited.ll").toString());
    await expect(page.locator(".figures")).toContainText(
      `Frame${shell.json("tenon explain frames edited.ll").frames[0].size.toLocaleString("en")} B`,
    );
    await expect(page.getByRole("textbox", { name: "Source" })).toHaveCount(0);
  });

  await test.step("a coroutine is found by its name", async () => {
    await site.example("C++ generators");
    await expect(page.getByText("1 of 2, by size")).toBeVisible();
    await site.pick("Coroutine", "fib");
    expect((await site.rows("Fields")).map(shownFacts)).toEqual(
      shell.json("tenon explain frames --function fibonacci generator.ll").frames[0].fields.map(facts),
    );
  });
});

test("the first frame is drawn before the WebAssembly module arrives, and a failed download can be tried again", async ({
  page,
  host,
  shell,
}) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto(host.url);
  await expect(page.locator(".picture .field")).toHaveCount(shell.json("tenon explain frames server.ll").frames[0].fields.length);
  await expect(page.getByRole("alert")).toContainText("Tenon could not be loaded");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Run again" }).click();
  await expect(page.locator('.result[aria-busy="false"] .result-body:not([inert])')).toBeVisible();
});

test("a coroutine with 1,000 suspends can be zoomed and walked", async ({ site, page }) => {
  await site.open({ "long.ll": coroutine(1000) });
  await expect(page.getByRole("img", { name: /1,000 suspends/ })).toBeVisible();
  await expect(page.locator(".picture .field", { hasText: /^%value\d+:/ })).toHaveCount(992);
  await page.getByLabel("Zoom").press("End");
  await page.locator(".picture").evaluate((picture) => picture.scrollTo(picture.scrollWidth, picture.scrollHeight));
  await page.locator(".picture .field", { hasText: "%value991:" }).click();
  await expect(page.locator(".editor .line-main")).toContainText("%value991 =");
  expect(await page.locator(".picture .field").count()).toBeLessThan(100);
});
