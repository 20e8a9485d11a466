// A compiled program as it runs: its status, its figures and its output.

import { useLayoutEffect, useMemo } from "preact/hooks";
import type { RunResult } from "tenon/worker";
import { Code } from "../editor/Code";
import { byteSize, clip, count, mebibytes, milliseconds } from "../format";
import { brief } from "../names";
import { docOf, marks, module } from "../session/state";
import { Button, Figures, Sentence } from "../ui/controls";
import { maxOutput, type Run, useProgram } from "./useProgram";

export interface Compiled {
  wasm: Uint8Array<ArrayBuffer>;
  milliseconds: number;
}

function statusOf(end: Run["end"]): string {
  if (end === undefined) return "Running";
  if (end === "stopped" || end instanceof Error) return end === "stopped" ? "Stopped" : "Failed";
  return !end.trap ? `Exit ${end.status}` : end.trap.kind === "output" ? "Stopped" : "Trapped";
}

/** Marks a function's definition in the editor. The parts of a split coroutine count as the coroutine. */
function pointAt(name: string): void {
  const own = name.replace(/\.(resume|destroy|cleanup)$/, "");
  let main = 0;
  for (const line of module.value.doc.iterLines()) {
    main++;
    if (line.startsWith("define") && [`@${own}(`, `@"${own}"(`].some((spelled) => line.includes(spelled))) {
      marks.value = { main };
      return;
    }
  }
}

const mostFunctions = 8;

function Trap({ trap: { kind, message, functions }, names }: { trap: NonNullable<RunResult["trap"]>; names: string[] }) {
  if (kind === "output") return <p class="trap">The program was stopped after {mebibytes(maxOutput)} of output.</p>;
  // Endless recursion names one function over and over.
  const calls = functions.flatMap((name, i) => (name === functions[i - 1] ? [] : [{ name, spelled: names[i] ?? name }]));
  return (
    <p class="trap">
      <Sentence text={message} />{" "}
      {calls.slice(0, mostFunctions).map(({ name, spelled }, i) => (
        <>
          {i === 0 ? "In " : ", called from "}
          <button type="button" class="link mono" title={spelled} onClick={() => pointAt(name)}>
            {clip(brief(spelled), 60)}
          </button>
        </>
      ))}
    </p>
  );
}

/** `isCovered` says that an error lies over the program, and over its Stop button. */
export function Program({ compiled, isCovered }: { compiled: Compiled; isCovered: boolean }) {
  const { run: { output = "", end, names = [] } = {}, isCurrent, stop, again } = useProgram(compiled.wasm);
  useLayoutEffect(() => void (isCovered && stop()), [isCovered]);
  const doc = useMemo(() => docOf(output), [output]);
  const result = end === "stopped" || end instanceof Error ? undefined : end;
  return (
    <div class="program" aria-busy={!isCurrent || end === undefined}>
      <div class="toolbar">
        <Figures
          figures={[
            ["Status", statusOf(end)],
            ["Compiled in", milliseconds(compiled.milliseconds)],
            ["Ran in", result ? milliseconds(result.milliseconds) : "–"],
            ["Module", byteSize(compiled.wasm.length)],
          ]}
        />
        <Button kind={end === undefined ? "primary" : undefined} onClick={end === undefined ? stop : again}>
          {end === undefined ? "Stop" : "Run again"}
        </Button>
      </div>
      <div aria-live="polite">
        {result?.trap && <Trap trap={result.trap} names={names} />}
        {end instanceof Error && <p class="trap">{end.message}</p>}
      </div>
      <div class="pane-title">
        <h2>
          Output <small>{output === "" ? "none" : count(doc.lines - Number(output.endsWith("\n")), "line")}</small>
        </h2>
      </div>
      <Code label="Output" language="plain" doc={doc} />
    </div>
  );
}
