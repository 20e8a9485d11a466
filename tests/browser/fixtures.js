// Opens the page for a test, and holds every test to the page's promises: no other origin, no script error.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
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

/** Runs in the page. A brief notice goes after three seconds, which a busy machine may take to find its Dismiss button. */
export function holdNotices() {
  const setTimeout = window.setTimeout;
  window.setTimeout = (action, ms, ...rest) => (ms >= 3000 ? 0 : setTimeout(action, ms, ...rest));
}

/** What a user does on the page. */
class Site {
  constructor(page, url) {
    Object.assign(this, { page, url, context: page.context() });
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

  /** Copies the view's command, and downloads into the shell's folder whatever the page says that it needs. */
  async command(shell) {
    await this.idle();
    await this.button("Copy command").click();
    await expect(this.notice).toContainText("Copied the command");
    const missing = /It reads (.*), which you must download/.exec(await this.notice.textContent())?.[1].split(" and ") ?? [];
    const downloads = [];
    const collect = (download) => downloads.push(download);
    this.page.on("download", collect);
    if (missing.length > 0) await this.button("Download for the command").click();
    await expect.poll(() => downloads.length).toBe(missing.length);
    this.page.off("download", collect);
    for (const download of downloads) await download.saveAs(join(shell.folder, download.suggestedFilename()));
    await this.button("Dismiss").click();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** Types at the end of the editor's text. */
  async append(text) {
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.type(text);
  }

  /** Types over the first place where the editor has a text. */
  async replace(old, text) {
    await this.editor.press("ControlOrMeta+Home");
    await this.editor.press("ControlOrMeta+f");
    await this.page.keyboard.type(old);
    await this.page.keyboard.press("Enter");
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.insertText(text);
  }

  /** Opens the Recent list, and returns its entries. */
  async recent() {
    await this.button("Recent").click();
    const list = this.page.getByRole("list", { name: "Recent documents" });
    await list.waitFor({ state: "attached" });
    return list.locator(".document");
  }

  /** The titles in the Recent list, the newest first. */
  async recentTitles() {
    const titles = await (await this.recent()).locator("b").allTextContents();
    await this.page.keyboard.press("Escape");
    return titles;
  }

  /** Opens the newest document whose entry holds a text, or the nth of all. */
  async reopen(which) {
    const entries = await this.recent();
    const entry = typeof which === "number" ? entries.nth(which) : entries.filter({ hasText: which }).first();
    const index = await entry.evaluate((button) => [...button.closest("ul").children].indexOf(button.parentElement));
    await entry.click();
    await expect(async () => {
      await this.recent();
      const current = await this.page.locator("#recent li").evaluateAll((all) => all.map((each) => each.ariaCurrent));
      await this.page.keyboard.press("Escape");
      expect(current[index]).toBe("true");
    }).toPass();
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

/** The native command, in a folder of its own. */
class Shell {
  constructor(folder) {
    this.folder = folder;
    mkdirSync(folder, { recursive: true });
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
  /** Some of its files, as `Site.open` takes them. */
  files = (...names) => Object.fromEntries(names.map((name) => [name, this.read(name)]));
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
  /** A shell in a folder that holds the examples. */
  // eslint-disable-next-line no-empty-pattern
  shell: async ({}, use, info) => {
    cpSync(join(examples, "generated"), info.outputPath("files"), { recursive: true });
    await use(new Shell(info.outputPath("files")));
  },
  /** A shell in an empty folder, where a command finds only what the test or the page has put there. */
  // eslint-disable-next-line no-empty-pattern
  home: async ({}, use, info) => use(new Shell(info.outputPath("home"))),
  site: async ({ page, context, host }, use) => {
    const faults = [];
    context.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(host.url).origin || faults.push(`asked for ${request.url()}`),
    );
    context.on("weberror", (event) => faults.push(event.error().stack));
    context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    await context.addInitScript(holdNotices);
    const site = new Site(page, host.url);
    await site.visit();
    await use(site);
    expect(faults).toEqual([]);
  },
});

export const frozen = (name) => readFileSync(new URL(`testdata/${name}`, import.meta.url), "utf8").trim();

export const anotherTab = async (site) => new Site(await site.context.newPage(), site.url);
