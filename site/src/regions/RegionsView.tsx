import type { Text } from "@codemirror/state";
import { useMemo, useRef, useState } from "preact/hooks";
import type { FlowBlock, FunctionSummary, Region } from "tenon/worker";
import { labelName, unquote } from "../editor/syntax";
import { count, messageOf, place } from "../format";
import { brief } from "../names";
import { applySettings, settings } from "../session/settings";
import { marks, module } from "../session/state";
import { Button } from "../ui/controls";
import { type Choice, Picker } from "../ui/Picker";
import { Empty, Result } from "../ui/Result";
import { type Column, Table } from "../ui/Table";
import { type Input, useModuleJob, useProblems } from "../ui/useJob";
import type { Job } from "../work";
import { Graph } from "./Graph";
import { type Layout, layOut } from "./layout";
import { Plan } from "./Plan";

interface Drawn {
  functions: FunctionSummary[];
  shown: FunctionSummary;
  layout: Layout;
  candidates: Region[];
}

/** Draws the function that is wanted, or else the one with the most blocks. It gives null for a module with none. */
const draw =
  ({ text, name }: Input, wanted: string): Job<Drawn | null> =>
  async (tenon, pause) => {
    const { functions, graph, regions } = await tenon.survey(text, { name, function: wanted });
    const shown = functions.find((each) => each.function === graph?.function);
    if (!graph || !shown) return null;
    await pause();
    return { functions, shown, candidates: regions, layout: await layOut(graph, pause) };
  };

/** The lines of a block in the editor. An entry block may have no label. */
function linesOf(doc: Text, functionLine: number, block: string, isEntry: boolean): number[] {
  const lines = isEntry ? [functionLine + 1] : [];
  let n = functionLine;
  for (const text of doc.iterLines(Math.min(doc.lines, functionLine + 1))) {
    n++;
    const label = labelName.exec(text)?.[1];
    const isOwn = label !== undefined && unquote(label) === block;
    if (text.startsWith("}") || (lines.length > 0 && label !== undefined && !isOwn)) break;
    if (isOwn || (lines.length > 0 && text !== "")) lines.push(n);
  }
  return lines;
}

const columns: Column<Region>[] = [
  {
    title: "Region",
    width: "minmax(150px, 1fr)",
    value: (region) => `${region.kind} ${region.blocks[0] ?? ""}`,
    show: (region) => (
      <span class={`swatch ${region.kind}`} title={`${place(region)} ${region.reason}`}>
        {region.kind === "loop" ? "Loop" : "Cold"} at <code>%{region.blocks[0]}</code>
      </span>
    ),
  },
  { title: "Blocks", width: "64px", value: (region) => region.blocks.length, style: "number" },
];

/** The block that keeps a region from moving: that of the instruction to blame, or else the first that the reason names. */
function blameOf({ refusal, reason }: Region, isBlock: (name: string) => boolean): string | undefined {
  if (!refusal) return undefined;
  return refusal.block || Array.from(reason.matchAll(/%([-\w$.]*[-\w$])/g), (match) => match[1] ?? "").find(isBlock);
}

const choiceOf = ({ function: value, demangled, blocks }: FunctionSummary): Choice => ({
  value,
  text: brief(demangled) || `@${value}`,
  detail: demangled,
  note: count(blocks, "block"),
});

function Regions({ drawn: { functions, shown, layout, candidates }, isCurrent }: { drawn: Drawn; isCurrent: boolean }) {
  const [target, setTarget] = useState<{ name: string }>();
  const byName = useMemo(() => new Map(layout.boxes.map(({ block }) => [block.name, block])), [layout]);
  const blockChoices = useMemo(() => [...byName.keys()].map((name) => ({ value: name, text: `%${name}` })), [byName]);
  const wanted = settings.blocks.value;
  const blocks = useMemo(() => wanted.filter((name) => byName.has(name)), [wanted, byName]);
  const options = { function: shown.function, blocks, aggregateArgs: settings.aggregateArgs.value };
  const plan = useModuleJob<Region>(
    "Planning the region",
    blocks.length > 0
      ? ({ text, name }) =>
          (tenon) =>
            tenon.planRegion(text, { name, ...options })
      : undefined,
    [blocks, options.aggregateArgs],
    shown.function,
  );

  const chosen = useMemo(() => new Set(blocks), [blocks]);
  const isChosen = (region: Region) => region.blocks.length === chosen.size && region.blocks.every((name) => chosen.has(name));
  const blamed = plan.value && blameOf(plan.value, (name) => byName.has(name));

  const point = (block?: FlowBlock) => {
    const lines = block ? linesOf(module.value.doc, shown.line, block.name, block === layout.boxes[0]?.block) : [];
    marks.value = { main: lines[0] ?? 0, others: lines, location: block?.location };
  };
  const choose = (next: string[]) => applySettings({ function: shown.function, blocks: next });
  const toggle = (block: FlowBlock) => {
    choose(blocks.includes(block.name) ? blocks.filter((name) => name !== block.name) : [...blocks, block.name]);
    point(block);
  };
  const goTo = (name: string) => {
    setTarget({ name });
    point(byName.get(name));
  };
  const chooseRegion = (region: Region) => {
    choose(region.blocks);
    goTo(region.blocks[0] ?? "");
  };
  const chooseFunction = (name: string) => {
    applySettings({ function: name, blocks: [] });
    marks.value = { main: functions.find((each) => each.function === name)?.line ?? 0 };
  };
  const choices = useMemo(() => functions.map(choiceOf), [functions]);

  return (
    <>
      <div class="toolbar ruled">
        <Picker label="Function" choices={choices} value={shown.function} onChange={chooseFunction} />
        <span class="muted grow">
          {count(shown.blocks, "block")}, {count(shown.instructions, "instruction")}
        </span>
        <Picker label="Go to a block" choices={blockChoices} onChange={goTo} />
      </div>
      <div class="regions">
        <Graph key={shown.function} layout={layout} chosen={chosen} blamed={blamed} target={target} onToggle={toggle} />
        <aside aria-label="Region">
          <div class="aside-title">
            <h2>{blocks.length > 0 ? `${count(blocks.length, "block")} chosen` : "Choose a region"}</h2>
            {blocks.length > 0 && (
              <button type="button" class="link" onClick={() => choose([])}>
                Clear
              </button>
            )}
          </div>
          <div class="plan" aria-live="polite" aria-busy={plan.pending} tabIndex={0}>
            {blocks.length === 0 && (
              <p class="muted">
                Click blocks to see what it would take to make them a function. Drag to pan, and pinch or Ctrl+scroll to zoom.
              </p>
            )}
            {plan.error !== undefined ? (
              <>
                <p>{messageOf(plan.error)}</p>
                <Button onClick={plan.retry}>Run again</Button>
              </>
            ) : (
              plan.value && <Plan region={plan.value} isCurrent={isCurrent && !plan.pending} blamed={blamed} onGoTo={goTo} />
            )}
          </div>
          <Table
            key={shown.function}
            label="Loops and cold regions"
            columns={columns}
            rows={candidates}
            chosen={candidates.find(isChosen)}
            onChoose={chooseRegion}
            empty="It has no loops or cold regions."
          />
        </aside>
      </div>
    </>
  );
}

export function RegionsView() {
  const wanted = settings.function.value;
  // Choosing blocks pins the function that was shown by default, which is no reason to draw it again.
  const shown = useRef<string>();
  const switches = useRef({ wanted, count: 0 }).current;
  if (wanted !== switches.wanted && wanted !== shown.current) switches.count++;
  switches.wanted = wanted;
  const drawn = useModuleJob("Drawing the graph", (input) => draw(input, wanted), [switches.count]);
  shown.current = drawn.pending ? undefined : drawn.value?.shown.function;
  useProblems(drawn);
  return (
    <Result of={drawn}>
      {(value) =>
        value ? (
          <Regions drawn={value} isCurrent={!drawn.pending} />
        ) : (
          <Empty title="No functions in this module">It has only declarations and data.</Empty>
        )
      }
    </Result>
  );
}
