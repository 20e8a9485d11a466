// Runs the passes, and says what became of each function.

import type { OptResult } from "tenon/worker";
import { demangle } from "../demangle";
import type { Input } from "../ui/useJob";
import type { Job } from "../work";
import { definitionsOf } from "./outline";

export interface Change {
  function: string;
  demangled: string;
  status: "changed" | "new" | "removed" | "unchanged";
  before: string;
  after: string;
}

export interface Comparison {
  /** Of the whole pipeline. */
  report: OptResult;
  /** The module after the pass that is shown. */
  text: string;
  changes: Change[];
}

// The input is compared as Tenon prints it, so that typed pointers and odd layout do not show as changes.
// That costs as much as the passes, and a compiler's own output, which any larger module is, is printed alike.
const mostReprinted = 2 ** 20;

const needsReprinting = ({ text, isEdited }: Input) =>
  text.length <= mostReprinted && (isEdited || !text.startsWith("; ModuleID") || /[\w\]}>)"]\* [%@\w]/.test(text));

/** Compares the module before and after one pass, counted from 1, or for 0 before and after all. */
export const compare =
  (given: Input, passes: string, step: number): Job<Comparison> =>
  async (tenon, pause) => {
    const { text: input, name } = given;
    const report = await tenon.opt(input, { name, passes, remarks: true, steps: true, omitStepText: true });
    const { steps } = report;
    // Running a part of the pipeline again costs less than keeping the text after every pass.
    const textAfter = async (n: number) => {
      await pause();
      if (n === steps.length) return report.text;
      if (n === 0 && !needsReprinting(given)) return input;
      return (
        await tenon.opt(input, {
          name,
          passes: steps
            .slice(0, n)
            .map((each) => each.pass)
            .join(),
          disableVerify: true,
        })
      ).text;
    };
    const [from, to] = step > 0 && step <= steps.length ? [step - 1, step] : [0, steps.length];
    const before = definitionsOf(await textAfter(from));
    const text = await textAfter(to);
    const after = definitionsOf(text);
    await pause();

    const touched = new Set(steps.slice(from, to).flatMap((each) => each.changed));
    const names = [...new Set([...after.keys(), ...before.keys()])];
    const demangled = await demangle(tenon, names);
    const changes = names.map((each, i): Change => {
      // A function with no name is known by its number in the text, and by "" to the passes.
      const isTouched = touched.has(each) || (touched.has("") && /^\d+$/.test(each));
      const status = !before.has(each) ? "new" : !after.has(each) ? "removed" : isTouched ? "changed" : "unchanged";
      return {
        function: each,
        demangled: demangled[i] ?? each,
        status,
        before: before.get(each) ?? "",
        after: after.get(each) ?? "",
      };
    });
    return { report, text, changes };
  };
