// Checks docs/guide-javascript.md and its example.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { execute } from "../../examples/twig/execute.js";
import { openPage, skip } from "./browser.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), "utf8");
function blocks(languages) {
  const found = Array.from(read("docs/guide-javascript.md").matchAll(new RegExp(`\`\`\`(?:${languages})\n(.*?)\`\`\``, "gs")), ([, code]) => code);
  assert.notEqual(found.length, 0);
  return found;
}

test("the guide's code is the example's", () => {
  const flatten = (text) => text.trim().replace(/\s+/g, " ");
  const example = flatten(readdirSync(join(root, "examples/twig")).map((name) => read("examples/twig", name)).join(""));
  for (const code of blocks("js|html|twig")) assert.ok(example.includes(flatten(code)), code);
});

test("the guide's commands print what it shows", () => {
  for (const step of blocks("console").join("").split(/^\$ /m).slice(1)) {
    const [, command, shown] = /(.*?)\n(.*)/s.exec(step);
    const [want, isCut] = [shown.replace(/\.\.\.\n$/, ""), shown.endsWith("...\n")];
    const got = execSync(command, { cwd: root, encoding: "utf8" });
    assert.equal(isCut ? got.slice(0, want.length) : got, want);
  }
});

test("each construct works, and each error names its line", async () => {
  let output = "";
  const status = await execute(`\uFEFFfn sign(x) {\r
      if x < 0 { return -1 } else { if x == 0 { return 0 } }
      return 1
    }
    fn main() {
      let n = 0
      while n <= 2 { print sign(n - 1) n = n + 1 }
      print 1 + 2 * (3 - 0.5) % 3
      return n
    }`, (text) => (output += text));
  assert.deepEqual([output, status], ["-1\n0\n1\n3\n", 3]);
  for (const [source, message] of [
    ["fn main() {\n  print x\n}", /^line 2: there is no variable x/],
    ["fn main() {\n  print 1 +\n", /^line 3: expected a name, found end of file/],
    ["fn main() {}\n\nfn main() {}", /^line 3: redefinition/],
    ["fn main() {\n  print sqrt(1, 2)\n}", /^line 2: .*sqrt/],
    ["fn main() {\n  print sqrt(1)\n  print sqrt(1, 2)\n}", /^line 3: .*sqrt/],
    ["", /no input defines main/],
  ]) {
    await assert.rejects(execute(source), { message });
  }
});

test("in a tab, an edit stops an endless loop and shows the new output", { skip }, async (t) => {
  const { page, close } = await openPage(root, "examples/twig/index.html");
  t.after(close);
  const shows = (text) => page.locator("pre", { hasText: text }).waitFor({ timeout: 120_000 });
  await shows("1.4142135623731");
  await page.getByRole("textbox").fill("fn main() { print 42 while 1 {} }");
  await shows("42");
  await page.getByRole("textbox").fill("fn main() {\n  absent()\n}");
  await shows("line 2: undefined symbol absent");
});
