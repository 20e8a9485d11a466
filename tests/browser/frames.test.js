import { readFileSync } from "node:fs";
import { join } from "node:path";
import { examples, expect, need, test } from "./fixtures.js";
import { root } from "./host.js";
import { coroutine } from "./inputs.js";

const facts = ({ offset, size, name, type, reason }) => [`${offset}`, `${size}`, name, type, reason.replaceAll("`", "")];
const shownFacts = ([offset, size, name, , type, , , reason]) => [offset, size, name, type, reason];

test("the first view is the frame that the command explains", async ({ site, page, shell }) => {
  const [frame] = shell.json(await site.command(shell)).frames;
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

const fetcher = (size) => `#include "task.h"
template <class T> struct Buffer { T items[${size}]; };
void use(void *) noexcept;
template <class T> Generator<T> produce(T seed) {
  Buffer<T> batch;
  use(&batch);
  co_yield seed;
  use(&batch);
}
Task larger(Socket *client) {
  char line[2000];
  co_await receive(client, line, sizeof line);
}
Generator<long> start() { return produce(1L); }
`;

test("the user's source stands beside the frame, and a rebuilt file shows what grew", async ({ site, page, home }) => {
  const recipe = (await site.copied("Copy the compiler's command")).replace("clang++", `'${need("clang++-22")}'`);
  const build = (size) => {
    home.write("mine.cpp", fetcher(size));
    home.run(`${recipe.replace("file.cpp", "mine.cpp")} -I '${examples}/sources' -fno-exceptions`);
  };
  build(10);
  await site.open(home.files("mine.cpp", "mine.ll"));
  const picker = page.getByRole("combobox", { name: "Coroutine" });
  await expect(picker).toHaveValue(/^larger +mine.cpp:10$/);

  await test.step("a template goes by its own name, and typing after a choice starts a new search", async () => {
    await picker.focus();
    for (const [typed, shown] of [
      ["produce", /^produce +mine.cpp:4$/],
      ["larger", /^larger/],
      ["produce", /^produce/],
    ]) {
      await page.keyboard.type(typed);
      await page.keyboard.press("Enter");
      await expect(picker).toHaveValue(shown);
    }
  });

  await page.getByRole("row", { name: /batch.*Buffer<long>.*mine.cpp:5/ }).click();
  await expect(page.locator(".source .line-main")).toHaveText("  Buffer<T> batch;");

  build(30);
  await site.open(home.files("mine.ll"));
  await expect(page.locator(".figures .verdict")).toHaveText("+160 B");
  await expect(picker).toHaveValue(/^produce/);
  await page.getByRole("radio", { name: /Changes/ }).check();
  expect(await site.rows("Changes")).toEqual([["+160 B", "80", "240", "batch"]]);

  await test.step("the source can come later, and both last through a reload", async () => {
    await site.drop(home.files("mine.cpp"));
    await expect(site.notice).toContainText("Showing mine.cpp");
    await page.reload();
    await expect(page.getByRole("textbox", { name: "Source" })).toContainText("T items[30]");
    await expect(page.locator(".reason")).toContainText("in the previous build: batch +160 B");
  });
});

test("the advice is the command's, and leads to its field", async ({ site, page, home }) => {
  const body =
    "char early[500]; use(early); co_await receive(client, 0, 0); char late[300]; co_await receive(client, late, 300);";
  home.write("mine.cpp", `#include "task.h"\nvoid use(void *) noexcept;\nTask f(Socket *client) { ${body} }`);
  const recipe = (await site.copied("Copy the compiler's command")).replace("clang++", `'${need("clang++-22")}'`);
  home.run(`${recipe.replace("file.cpp", "mine.cpp")} -I '${examples}/sources' -fno-exceptions`);
  await site.open(home.files("mine.ll"));
  await expect(page.getByRole("heading", { name: /^mine.ll/ })).toBeVisible();
  const [{ advice, fields }] = home.json(await site.command(home)).frames;
  expect(fields[advice[0].field].name).toBe("early");
  await page.getByRole("radio", { name: /^Advice/ }).check();
  const items = page.getByRole("list", { name: "Advice" }).getByRole("button");
  await expect(items).toContainText(
    advice.map(({ saves, text }) => `Save ${saves} B. ${text.replaceAll("`", "")}`),
    { ignoreCase: true },
  );
  await items.first().click();
  await expect(page.locator(".picture .field.chosen")).toContainText("early");
});

test("a low screen shows several rows, and a row and its box bring each other into sight", async ({ site, page }) => {
  await site.open({ "long.ll": coroutine(60) });
  await expect(page.getByRole("img", { name: /60 suspends/ })).toBeVisible();
  const table = page.getByRole("grid", { name: "Fields" });
  for (const [width, height, rows] of [
    [1280, 800, 6],
    [1366, 650, 4],
  ]) {
    await page.setViewportSize({ width, height });
    await expect(table).toBeInViewport({ ratio: 0.99 });
    expect((await table.boundingBox()).height / 28 - 1).toBeGreaterThanOrEqual(rows);
  }
  await page.getByLabel("Zoom").press("End");
  await table.press("End");
  await expect(page.locator(".picture .field.chosen rect").first()).toBeInViewport();
  await page.locator(".picture").evaluate((picture) => picture.scrollTo(0, 0));
  await page.locator(".picture .field", { hasText: /^resume:/ }).click({ position: { x: 20, y: 8 } });
  await expect(table.locator('[aria-selected="true"]')).toBeInViewport();
});

test("the largest fields have their names and C++ types, however short their lives", async ({ site, page }) => {
  const buffer = '%buffer = alloca %"class.app::Page.3"\n  %id =';
  const start = "call void @llvm.lifetime.start.p0(ptr %buffer)\n  call void @free(ptr %buffer)\n  %value30 =";
  const end = "call void @free(ptr %buffer)\n  call void @llvm.lifetime.end.p0(ptr %buffer)\n  %value31 =";
  const type = '%"class.app::Page.3" = type { [4096 x i8] }';
  const declared = "declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)";
  await site.open({
    "brief.ll": type + coroutine(60).replace("%id =", buffer).replace("%value30 =", start).replace("%value31 =", end) + declared,
  });
  await expect(page.locator(".picture .field text", { hasText: "%buffer" })).toBeVisible();
  expect((await site.rows("Fields")).find((row) => row[2] === "%buffer")[4]).toBe("app::Page");
});

test("a reason is whole, and a place keeps its line, on small screens", async ({ site, page }) => {
  const text = readFileSync(join(root, "examples/page/generated/server.ll"), "utf8");
  await site.open({ "long.ll": text.replaceAll("server.cpp", "connection_handler_session.cpp") });
  await page.locator(".picture .field", { hasText: "request" }).click();
  const reason = page.locator(".reason");
  await expect(reason).toContainText("Shares bytes with");
  for (const [width, height] of [
    [1366, 650],
    [390, 800],
  ]) {
    await page.setViewportSize({ width, height });
    expect(await reason.evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
  }
  const place = page.locator(".tail", { hasText: "session.cpp:9" });
  const [cell, content] = [await place.boundingBox(), await place.locator("bdi").boundingBox()];
  expect(content.width).toBeGreaterThan(cell.width);
  expect(content.x + content.width).toBeCloseTo(cell.x + cell.width, 0);
});
