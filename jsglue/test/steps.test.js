import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "tenon";

test("omitStepText keeps what each pass changed, and the result", async () => {
  const tenon = await load();
  const input = "define void @f() {\n  %dead = add i8 1, 2\n  ret void\n}\n";
  const whole = tenon.opt(input, { passes: "mem2reg,dce", steps: true });
  const brief = tenon.opt(input, { passes: "mem2reg,dce", steps: true, omitStepText: true });
  assert.deepEqual(brief.steps, [
    { pass: "mem2reg", changed: [], text: "" },
    { pass: "dce", changed: ["f"], text: "" },
  ]);
  assert.match(whole.steps[0].text, /%dead/);
  assert.equal(brief.text, whole.text);
});
