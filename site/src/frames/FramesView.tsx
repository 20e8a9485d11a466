import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Frame, FrameReport } from "tenon/worker";
import firstFrames from "virtual:first-frames";
import { growth, number, place } from "../format";
import { readLatest } from "../session/recent";
import { settings } from "../session/settings";
import { isOwn, marks, module, textOf } from "../session/state";
import { CopyCommand } from "../ui/controls";
import { ExplorerAdvice } from "../ui/ExplorerAdvice";
import { explainCommand, OptimizeToggle, OptimizeWayOut, toExplain } from "../ui/optimize";
import { Picker } from "../ui/Picker";
import { Empty, Result } from "../ui/Result";
import { type Input, useJob, useModuleJob, useProblems } from "../ui/useJob";
import type { Job } from "../work";
import { counterparts } from "./changes";
import { Details } from "./Details";

interface Explained extends FrameReport {
  isOptimized?: boolean;
}

const explain =
  (input: Input, isOptimized: boolean): Job<Explained> =>
  async (tenon) => ({
    ...(await tenon.explainFrames(await toExplain(tenon, input, isOptimized), { name: input.name })),
    isOptimized,
  });

/** The frames of the document that was open before this one, or none if that is gone or faulty. */
function useEarlierFrames(isOptimized: boolean): Frame[] | undefined {
  const { earlier } = module.value;
  const job: Job<Frame[]> = async (tenon, pause) => {
    const document = (await readLatest(earlier ?? ""))?.document;
    return document?.kind === "module"
      ? (await explain({ text: textOf(document.doc), name: document.name }, isOptimized)(tenon, pause)).frames
      : [];
  };
  return useJob("Comparing with the previous build", earlier ? job : undefined, [], `${earlier} ${isOptimized}`).value;
}

/** The user's coroutine that was last drawn. A rebuilt file opens on it, even if its rank or its parameters have changed. */
let lastDrawn: Frame | undefined;

function Frames({ report: { frames, alreadySplit = [], isOptimized = false }, largest }: { report: Explained; largest: Frame }) {
  const earlierFrames = useEarlierFrames(isOptimized);
  const earlier = useMemo(() => counterparts(frames, earlierFrames ?? []), [frames, earlierFrames]);
  const wanted = settings.coroutine.value;
  const frame =
    frames.find((each) => each.function === wanted) ??
    (lastDrawn?.function === wanted ? counterparts([lastDrawn], frames).get(lastDrawn) : undefined) ??
    largest;
  useLayoutEffect(() => {
    if (isOwn(module.value)) [lastDrawn, settings.coroutine.value] = [frame, frame.function];
  }, [frame]);

  const choices = frames.map((each) => {
    const grown = each.size - (earlier.get(each) ?? each).size;
    const text = [each.shortName, each.location.line > 0 && place(each)].filter(Boolean).join("  ");
    return { value: each.function, text, detail: each.name, note: `${number(each.size)} B${grown ? `, ${growth(grown)}` : ""}` };
  });
  const choose = (name: string) => {
    settings.coroutine.value = name;
    const { line, location } = frames.find((each) => each.function === name) ?? frame;
    marks.value = { main: line, location };
  };
  const rank = frames.length > 1 ? `${frames.indexOf(frame) + 1} of ${number(frames.length)}, by size` : "";
  const split = alreadySplit.length > 0 ? ` (${number(alreadySplit.length)} more already split)` : "";
  return (
    <>
      <div class="toolbar">
        <Picker label="Coroutine" choices={choices} value={frame.function} onChange={choose} />
        <span class="muted grow">{rank + split || undefined}</span>
        <OptimizeToggle />
        <CopyCommand of={() => explainCommand(isOptimized, "frames", "--function", frame.function)} />
      </div>
      <Details frame={frame} earlier={earlier.get(frame)} />
    </>
  );
}

export function FramesView() {
  const optimize = settings.optimize.value;
  const report = useModuleJob("Laying out frames", (input) => explain(input, optimize), [optimize]);
  useProblems(report);
  const early = module.value.example === firstFrames.example && !optimize ? firstFrames.report : undefined;
  return (
    <Result of={{ ...report, value: report.value ?? early }} wayOut={<OptimizeWayOut />}>
      {(value) =>
        value.frames[0] ? (
          <Frames report={value} largest={value.frames[0]} />
        ) : (
          <Empty
            title="No coroutines in this module"
            advice={
              <>
                <OptimizeWayOut />
                <ExplorerAdvice />
              </>
            }
          >
            A frame is drawn for each coroutine that the compiler has not split yet.
          </Empty>
        )
      }
    </Result>
  );
}
