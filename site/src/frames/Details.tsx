// One frame: its figures, its picture, and the tables below.

import { signal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Field, Frame, Suspend } from "tenon/worker";
import { count, growth, number } from "../format";
import { settings } from "../session/settings";
import { marks } from "../session/state";
import { Figures, Segments, Toggle } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import { Table } from "../ui/Table";
import { changesOf } from "./changes";
import { changeColumns, fieldColumns } from "./columns";
import { cacheLine } from "./geometry";
import { Picture } from "./Picture";
import { AdviceList, Reason, Summary } from "./Reason";

const pictureShare = signal(58);

function Legend({ zoom, onZoom }: { zoom: number; onZoom: (zoom: number) => void }) {
  return (
    <div class="legend">
      <span class="swatch hatched">padding</span>
      <span class="swatch stripe">shared bytes</span>
      <span class="swatch dashed grow">cache line</span>
      <label class="toggle">
        Zoom{" "}
        <input
          type="range"
          min={0}
          max={1}
          step={0.1}
          value={zoom}
          onInput={(event) => onZoom(event.currentTarget.valueAsNumber)}
        />
      </label>
      <Toggle value={settings.toScale}>Bytes to scale</Toggle>
    </div>
  );
}

function FrameFigures({ frame, earlier }: { frame: Frame; earlier?: Frame }) {
  const widest = frame.suspends[frame.widest];
  const grown = earlier ? frame.size - earlier.size : 0;
  const note = grown ? (
    <span class={`verdict ${grown > 0 ? "refused" : "allowed"}`}>{growth(grown)}</span>
  ) : (
    count(Math.ceil(frame.size / cacheLine), "cache line")
  );
  return (
    <Figures
      figures={[
        ["Frame", `${number(frame.size)} B`, note],
        ["Widest point", `${number(widest?.liveBytes ?? 0)} B`, widest && `at suspend ${widest.index}`],
        ["Shared", `${number(frame.shared)} B`],
        ["Padding", `${number(frame.padding)} B`],
        ["ABI", frame.abi, `aligned to ${frame.align}`],
      ]}
    />
  );
}

/** `earlier` is the same coroutine's frame in the build that was open before. */
export function Details({ frame, earlier }: { frame: Frame; earlier?: Frame }) {
  // Each edit brings new objects, so the choice is kept by name.
  const [choice, setChoice] = useState<{ name: string; nth: number } | number>();
  const [zoom, setZoom] = useState(0);
  const [wantedTopic, setTopic] = useState("Fields");
  const changes = useMemo(() => (earlier ? changesOf(earlier, frame) : []), [earlier, frame]);
  const lists = Object.entries({ Fields: frame.fields, Changes: changes, Advice: frame.advice }).filter(
    ([, rows], i) => i === 0 || rows.length > 0,
  );
  const topic = lists.some(([name]) => name === wantedTopic) ? wantedTopic : "Fields";

  const named = (name: string) => frame.fields.filter((field) => field.name === name);
  const chosen = typeof choice === "number" ? frame.suspends[choice] : choice && named(choice.name)[choice.nth];
  const choose = (next: Field | Suspend) => {
    setChoice("index" in next ? next.index : { name: next.name, nth: named(next.name).indexOf(next) });
    marks.value = { main: next.line, others: "index" in next ? [] : next.useLines, location: next.location };
  };
  const chooseInPicture = (next: Field | Suspend) => {
    if ("kind" in next) setTopic("Fields");
    choose(next);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.shiftKey || event.altKey || !(event.target as Element).matches(".picture, .table")) return;
    const index = typeof choice === "number" ? choice + step : step > 0 ? 0 : frame.suspends.length - 1;
    const suspend = frame.suspends[index];
    event.preventDefault();
    if (suspend) choose(suspend);
  };
  return (
    <>
      <FrameFigures frame={frame} earlier={earlier} />
      <div class="frame" style={{ "--share": `${pictureShare.value}%` }} onKeyDown={onKeyDown}>
        <div class="drawing">
          <Picture frame={frame} toScale={settings.toScale.value} zoom={zoom} chosen={chosen} onChoose={chooseInPicture} />
          <Legend zoom={zoom} onZoom={setZoom} />
        </div>
        <Splitter label="Height of the picture" share={pictureShare} stacked />
        <div class="reason-bar">
          <div class="reason" aria-live="polite" tabIndex={0}>
            {chosen ? <Reason frame={frame} chosen={chosen} /> : <Summary frame={frame} earlier={earlier} changes={changes} />}
          </div>
          {lists.length > 1 && (
            <Segments
              label="Table"
              options={lists.map(([name, rows]) => [
                name,
                <>
                  {name} <small>{number(rows.length)}</small>
                </>,
              ])}
              value={topic}
              onChange={setTopic}
            />
          )}
        </div>
        {topic === "Fields" && (
          <Table
            label="Fields"
            columns={fieldColumns}
            rows={frame.fields}
            chosen={chosen && "kind" in chosen ? chosen : undefined}
            onChoose={choose}
            empty="The frame is empty."
          />
        )}
        {topic === "Changes" && <Table label="Changes" columns={changeColumns} rows={changes} />}
        {topic === "Advice" && <AdviceList frame={frame} onChoose={choose} />}
      </div>
    </>
  );
}
