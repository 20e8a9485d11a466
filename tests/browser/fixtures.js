// Opens the page for a test, and holds every test to the page's promises: no other origin, no script error.

import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { find, idle, root, serve, showView } from "./host.js";

export { expect };

export const examples = join(root, "examples/page");
export const example = (name) => readFileSync(join(examples, "generated", name));

/** Skips the test for want of a program, or fails it where all programs are required. */
export function need(program, path = find(program)) {
  if (!path && process.env.TENON_REQUIRE_TOOLS) throw new Error(`${program} is not installed`);
  if (!path) console.log(`skipped: ${program} is not installed`);
  base.skip(!path, `${program} is not installed`);
  return path;
}

/** What a user does on the page. */
class Site {
  constructor(page, url) {
    Object.assign(this, { page, url });
    this.editor = page.getByRole("textbox", { name: "LLVM IR" });
    this.passes = page.getByRole("textbox", { name: "Passes" });
    this.notice = page.getByRole("status");
    this.alert = page.getByRole("alert");
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  idle = () => idle(this.page);
  show = (view) => showView(this.page, view);

  async visit(url = this.url) {
    await this.page.goto(url);
    await this.idle();
  }

  async example(title) {
    await this.button("Examples").click();
    await this.button(title).click();
  }

  /** Opens files, given as { name: content }, through the file dialog. */
  async open(files) {
    const [dialog] = await Promise.all([this.page.waitForEvent("filechooser"), this.button("Open files").click()]);
    await dialog.setFiles(
      typeof files === "string"
        ? files
        : Object.entries(files).map(([name, content]) => ({ name, mimeType: "", buffer: Buffer.from(content) })),
    );
  }

  async drop(files) {
    const dataTransfer = await this.page.evaluateHandle(
      (entries) => {
        const transfer = new DataTransfer();
        for (const [name, bytes] of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]),
    );
    await this.page.locator(".cm-content:visible, .drop-target").last().dispatchEvent("drop", { dataTransfer });
  }

  /** Pastes over all that is in the editor. */
  async paste(text) {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+v");
    await this.idle();
  }

  /** All the text of a pane of code, which draws only what is in sight. */
  async text(pane = "LLVM IR") {
    const box = this.page.getByRole("textbox", { name: pane, exact: true });
    await box.press("ControlOrMeta+a");
    await box.press("ControlOrMeta+c");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async copied(button) {
    await this.button(button).click();
    await expect(this.notice).toContainText("Copied");
    await this.button("Dismiss").click();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async downloaded(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return readFileSync(await download.path());
  }

  async pick(label, query) {
    const picker = this.page.getByRole("combobox", { name: label });
    await picker.fill(query);
    await picker.press("Enter");
    await this.idle();
  }

  /** The cells of a table, which is scrolled through from end to end. */
  rows = (label) =>
    this.page.locator(`.table[aria-label="${label}"]`).evaluate(async (table) => {
      const rows = [];
      for (let top = 0; top < table.scrollHeight; top += table.clientHeight) {
        table.scrollTop = top;
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        for (const row of table.querySelectorAll("[role=rowgroup] > [aria-rowindex]"))
          rows[row.ariaRowIndex - 2] = [...row.children].map((cell) => cell.textContent);
      }
      return rows;
    });
}

/** The native command, in a folder that holds the examples. */
class Shell {
  constructor(folder) {
    this.folder = folder;
    cpSync(join(examples, "generated"), folder, { recursive: true });
  }

  run = (command) =>
    execFileSync("sh", ["-c", command], {
      cwd: this.folder,
      env: { ...process.env, PATH: `${join(root, "bin")}:${process.env.PATH}` },
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
  json = (command) => JSON.parse(this.run(`${command} --json`));
  read = (name) => readFileSync(join(this.folder, name));
  write = (name, content) => writeFileSync(join(this.folder, name), content);
}

export const test = base.extend({
  // Automatic fixtures come first, so this skips before a browser is started.
  hasBrowser: [async ({ launchOptions }, use) => use(need("chromium", launchOptions.executablePath)), { auto: true }],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  host: async ({}, use) => {
    const host = await serve();
    await use(host);
    host.close();
  },
  // eslint-disable-next-line no-empty-pattern
  shell: async ({}, use, info) => use(new Shell(info.outputPath("files"))),
  site: async ({ page, context, host }, use) => {
    const faults = [];
    context.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(host.url).origin || faults.push(`asked for ${request.url()}`),
    );
    context.on("weberror", (event) => faults.push(event.error().stack));
    context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    const site = new Site(page, host.url);
    await site.visit();
    await use(site);
    expect(faults).toEqual([]);
  },
});

export const anotherTab = async (site) => new Site(await site.page.context().newPage(), site.url);
