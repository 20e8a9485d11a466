import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Field, FieldKind, Frame, FrameReport, Suspend } from "tenon/worker";
import firstFrames from "virtual:first-frames";
import { clip, command, count, fileArgument, number, place } from "../format";
import { settings } from "../session/settings";
import { marks, module } from "../session/state";
import { CopyCommand, Figures, Sentence, Toggle } from "../ui/controls";
import { ExplorerAdvice } from "../ui/ExplorerAdvice";
import { Picker } from "../ui/Picker";
import { Empty, Result } from "../ui/Result";
import { type Column, Table } from "../ui/Table";
import { useModuleJob, useProblems } from "../ui/useJob";
import { cacheLine, spellRuns } from "./geometry";
import { Picture } from "./Picture";

const kinds: Record<FieldKind, string> = {
  header: "header",
  index: "index",
  promise: "promise",
  alloca: "object",
  byval: "copied argument",
  argument: "argument",
  spill: "value",
};

const Kind = ({ kind }: { kind: FieldKind }) => <span class={`swatch kind-${kind}`}>{kinds[kind]}</span>;

const columns: Column<Field>[] = [
  { title: "Offset", width: "72px", value: (field) => field.offset, style: "number" },
  { title: "Size", width: "64px", value: (field) => field.size, style: "number" },
  { title: "Field", width: "minmax(110px, 1fr)", value: (field) => field.name, style: "mono" },
  { title: "Kind", width: "100px", value: (field) => kinds[field.kind], show: (field) => <Kind kind={field.kind} /> },
  { title: "Type", width: "minmax(100px, 1fr)", value: (field) => field.type, style: "mono" },
  { title: "Live across", width: "96px", value: (field) => field.liveAcross.length, show: spellRuns },
  { title: "Why", width: "minmax(260px, 4fr)", value: (field) => field.reason.replaceAll("`", ""), style: "muted" },
];

function Legend({ frame }: { frame: Frame }) {
  const present = (Object.keys(kinds) as FieldKind[]).filter((kind) => frame.fields.some((field) => field.kind === kind));
  return (
    <div class="legend">
      {present.map((kind) => (
        <Kind kind={kind} />
      ))}
      <span class="swatch hatched">padding</span>
      <span class="swatch stripe">shared bytes</span>
      <span class="swatch dashed">cache line</span>
    </div>
  );
}

function Reason({ frame, chosen }: { frame: Frame; chosen?: Field | Suspend }) {
  if (!chosen)
    return (
      <p class="muted">
        Each box is a field, drawn over the suspends that it must survive. Choose one to see why it is in the frame.
      </p>
    );
  if ("index" in chosen) {
    const live = frame.fields.filter((field) => field.liveAcross.includes(chosen.index)).sort((a, b) => b.size - a.size);
    return (
      <p>
        <b>Suspend {chosen.index}</b> <span class="muted">{place(chosen)}</span>
        <br />
        {count(chosen.liveBytes, "byte")} live: {clip(live.map((field) => `${field.name} (${field.size})`).join(", "), 300)}.
      </p>
    );
  }
  const sharers = frame.fields.filter(
    (other) => other !== chosen && other.offset < chosen.offset + chosen.size && chosen.offset < other.offset + other.size,
  );
  const facts = [
    chosen.type,
    `${count(chosen.size, "byte")} at offset ${number(chosen.offset)}`,
    `aligned to ${chosen.align}`,
    place(chosen),
  ];
  return (
    <p>
      <b class="mono">{chosen.name}</b> <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
      <br />
      <Sentence text={chosen.reason} />
      {sharers.length > 0 && (
        <span class="muted"> Shares bytes with {clip(sharers.map((other) => other.name).join(", "), 120)}.</span>
      )}
    </p>
  );
}

function FrameDetails({ frame, picker }: { frame: Frame; picker: ComponentChildren }) {
  // Each edit brings new objects, so the choice is kept by name.
  const [choice, setChoice] = useState<{ name: string; nth: number } | number>();
  const [zoom, setZoom] = useState(0);
  const named = (name: string) => frame.fields.filter((field) => field.name === name);
  const chosen = typeof choice === "number" ? frame.suspends[choice] : choice && named(choice.name)[choice.nth];
  const choose = (next: Field | Suspend) => {
    setChoice("index" in next ? next.index : { name: next.name, nth: named(next.name).indexOf(next) });
    marks.value = { main: next.line, others: "index" in next ? [] : next.useLines, location: next.location };
  };
  const widest = frame.suspends[frame.widest];
  return (
    <>
      <div class="toolbar">
        {picker}
        <label class="toggle">
          Zoom{" "}
          <input
            type="range"
            min={0}
            max={1}
            step={0.1}
            value={zoom}
            onInput={(event) => setZoom(event.currentTarget.valueAsNumber)}
          />
        </label>
        <Toggle value={settings.toScale}>Bytes to scale</Toggle>
        <CopyCommand
          command={command("tenon", "explain", "frames", "--function", frame.function, fileArgument(module.value.name))}
        />
      </div>
      <Figures
        figures={[
          ["Frame", `${number(frame.size)} B`, count(Math.ceil(frame.size / cacheLine), "cache line")],
          ["Widest point", `${number(widest?.liveBytes ?? 0)} B`, widest && `at suspend ${widest.index}`],
          ["Shared", `${number(frame.shared)} B`],
          ["Padding", `${number(frame.padding)} B`],
          ["ABI", frame.abi, `aligned to ${frame.align}`],
        ]}
      />
      {frame.unoptimized && <p class="remark">This IR has not been optimised, so the frame of an optimised build will differ.</p>}
      <Picture frame={frame} toScale={settings.toScale.value} zoom={zoom} chosen={chosen} onChoose={choose} />
      <Legend frame={frame} />
      <div class="reason" aria-live="polite" tabIndex={0}>
        <Reason frame={frame} chosen={chosen} />
      </div>
      <Table
        label="Fields"
        columns={columns}
        rows={frame.fields}
        chosen={chosen && "kind" in chosen ? chosen : undefined}
        onChoose={choose}
        empty="The frame is empty."
      />
    </>
  );
}

function Frames({ report: { frames, alreadySplit = [] } }: { report: FrameReport }) {
  const frame = frames.find((each) => each.function === settings.coroutine.value) ?? frames[0];
  if (!frame) {
    return (
      <Empty title="No coroutines in this module" advice={<ExplorerAdvice />}>
        A frame is drawn for each coroutine that the compiler has not split yet.
      </Empty>
    );
  }
  const choices = frames.map((each) => ({ value: each.function, text: each.name, note: `${number(each.size)} B` }));
  const choose = (name: string) => {
    settings.coroutine.value = name;
    const { line, location } = frames.find((each) => each.function === name) ?? frame;
    marks.value = { main: line, location };
  };
  const rank = frames.length > 1 ? `${frames.indexOf(frame) + 1} of ${number(frames.length)}, by size` : "";
  const split = alreadySplit.length > 0 ? ` (${number(alreadySplit.length)} more already split)` : "";
  const picker = (
    <>
      <Picker label="Coroutine" choices={choices} value={frame.function} onChange={choose} />
      <span class="muted grow">{rank + split || undefined}</span>
    </>
  );
  return <FrameDetails frame={frame} picker={picker} />;
}

export function FramesView() {
  const report = useModuleJob(
    "Laying out frames",
    ({ text, name }) =>
      (tenon) =>
        tenon.explainFrames(text, { name }),
    [],
  );
  useProblems(report);
  const early = module.value.example === firstFrames.example ? firstFrames.report : undefined;
  return <Result of={{ ...report, value: report.value ?? early }}>{(value) => <Frames report={value} />}</Result>;
}
