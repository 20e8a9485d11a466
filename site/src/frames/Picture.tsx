// The picture of a frame: bytes run down, and suspends across.

import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Field, Frame, Suspend } from "tenon/worker";
import { clip, count, number, place } from "../format";
import { useSize } from "../ui/useSize";
import { typeOf } from "./changes";
import {
  type Band,
  bandsOf,
  cacheLinesOf,
  heightOf,
  largestFirst,
  readableHeight,
  type Run,
  runsOf,
  spellRuns,
} from "./geometry";

const axisWidth = 62;
const headHeight = 74;
const margin = 10;
const letterWidth = 7;
const labelHeight = 13;
const leastBar = 5;
const boxesPerFrame = 250;
/** The largest fields are named beside their boxes if they cannot be inside. */
const alwaysNamed = 8;
/** In a lower pane the picture scrolls, rather than lose its names. */
const leastRoom = 12 * readableHeight;

interface Props {
  frame: Frame;
  toScale: boolean;
  /** 0 fits the whole frame, and 1 gives every suspend and field room for its labels. */
  zoom: number;
  chosen?: Field | Suspend;
  onChoose: (chosen: Field | Suspend) => void;
}

/** The part of the picture that is drawn, which is a little more than is in sight. */
interface Viewport {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const roomyColumn = 84;

function SuspendHeads({
  frame,
  column,
  viewport,
  chosen,
  onChoose,
}: Omit<Props, "toScale" | "zoom"> & { column: number; viewport: Viewport }) {
  const barHeight = 22;
  const every = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000].find((step) => step * column >= 30) ?? 10_000;
  const gap = column > 8 ? 3 : 0;
  // Suspends that are too narrow to click share one bar, which shows the one with the most live bytes.
  const group = Math.ceil(leastBar / column);
  const width = group * column;
  const first = Math.max(0, Math.floor(viewport.left / width));
  const last = Math.min(Math.ceil(frame.suspends.length / group), Math.ceil(viewport.right / width));
  return Array.from({ length: Math.max(0, last - first) }, (_, i) => {
    const start = (first + i) * group;
    const suspend = frame.suspends
      .slice(start, start + group)
      .reduce((most, next) => (next.liveBytes > most.liveBytes ? next : most));
    const labelled = Math.ceil(start / every) * every;
    const { index, liveBytes, location, final } = suspend;
    const [x, middle] = [start * column, (index + 0.5) * column];
    const isWidest = index === frame.widest;
    const height = Math.max(1, (barHeight * liveBytes) / (frame.suspends[frame.widest]?.liveBytes || 1));
    const where = final ? "final" : location.line > 0 ? `line ${location.line}` : "";
    return (
      <g
        key={index}
        class={`suspend ${isWidest ? "widest" : ""} ${suspend === chosen ? "chosen" : ""}`}
        onClick={() => onChoose(suspend)}
      >
        <title>{`Suspend ${index} ${place(suspend)}: ${count(liveBytes, "byte")} live`}</title>
        <rect class="target" x={x} width={width} height={headHeight} />
        <rect class="bar" x={x + gap} y={18 + barHeight - height} width={width - 2 * gap} height={height} rx={gap && 2} />
        {column >= 30 && (
          <text class="bytes" x={middle} y={14 + barHeight - height}>
            {number(liveBytes) + (isWidest && column > 76 ? " widest" : "")}
          </text>
        )}
        {labelled < Math.min(start + group, frame.suspends.length) && (
          <text class="index" x={Math.max((labelled + 0.5) * column, 5)} y={55}>
            {labelled}
          </text>
        )}
        {column >= 50 && (
          <text x={middle} y={68}>
            {where}
          </text>
        )}
      </g>
    );
  });
}

function Axis({ bands, viewport }: { bands: Band[]; viewport: Viewport }) {
  const last = bands.at(-1);
  const end = last ? last.top + last.height : 0;
  const spaced: Band[] = [];
  for (const band of bands) {
    if (band.isStart && band.top - (spaced.at(-1)?.top ?? -Infinity) >= labelHeight && end - band.top >= labelHeight)
      spaced.push(band);
  }
  const labels = spaced.filter((band) => band.top >= viewport.top && band.top <= viewport.bottom);
  const shared = bands.filter((band) => band.fields > 1).map((band) => `M${axisWidth - 8} ${band.top}v${band.height}`);
  return (
    <g transform={`translate(0 ${margin})`}>
      <path class="shared" d={shared.join("")} />
      {labels.map((band) => (
        <text x={axisWidth - 16} y={band.top + 4}>
          {number(band.from)}
        </text>
      ))}
      <text class="index" x={axisWidth - 16} y={end + 4}>
        {number(last?.to ?? 0)}
      </text>
    </g>
  );
}

interface BoxProps {
  field: Field;
  runs: Run[];
  column: number;
  top: number;
  height: number;
  isChosen: boolean;
  /** If the name must show, the width of the picture, within which it may stand beside a narrow box. */
  nameWithin?: number;
  onClick: () => void;
}

function FieldBox({ field, runs, column, top, height, isChosen, nameWithin, onClick }: BoxProps) {
  const widest = runs.reduce((most, run) => (run[1] - run[0] > most[1] - most[0] ? run : most));
  const gap = column > 8 ? 1.5 : 0;
  const inset = height > 6 ? 1 : 0;
  return (
    <g
      class={`field kind-${field.kind} ${isChosen ? "chosen" : ""} ${field.liveAcross.length === 0 ? "idle" : ""}`}
      onClick={onClick}
    >
      <title>{`${field.name}: ${count(field.size, "byte")} at ${field.offset}, live across ${clip(spellRuns(field), 60)}`}</title>
      {runs.map((run) => {
        const [first, last] = run;
        const [x, width] = [first * column + gap, Math.max(1, (last - first + 1) * column - 2 * gap)];
        const letters = Math.floor((width - 12) / letterWidth);
        const detail = [`${typeOf(field)}, ${number(field.size)} B`, `${number(field.size)} B`, ""];
        const isTall = height >= 40;
        const fitting = detail.find((text) => text.length <= (isTall ? letters : letters - field.name.length - 1));
        const baseline = top + Math.min(height / 2 + 4, 17);
        const isBeside = nameWithin !== undefined && run === widest && letters < Math.min(field.name.length, 6);
        const isLeft = x + width / 2 > (nameWithin ?? 0) / 2;
        return (
          <>
            <rect x={x} y={top + inset} width={width} height={Math.max(1, height - 2 * inset)} rx={gap && 3} />
            {isBeside && (
              <text class="beside" x={isLeft ? x - 4 : x + width + 4} y={baseline} text-anchor={isLeft ? "end" : "start"}>
                {clip(field.name, 20)}
              </text>
            )}
            {!isBeside && height >= 14 && letters >= 3 && (
              <text x={x + 7} y={baseline}>
                {clip(field.name, letters)}
                {isTall ? (
                  <tspan x={x + 7} dy={15}>
                    {fitting}
                  </tspan>
                ) : (
                  <tspan dx={letterWidth}>{fitting}</tspan>
                )}
              </text>
            )}
          </>
        );
      })}
    </g>
  );
}

/** Returns the nearest position of a scrolled pane that shows a span, or as much of it as there is room for. */
const scrolledTo = (position: number, room: number, from: number, to: number) =>
  Math.min(Math.max(position, Math.min(from, to - room)), Math.max(from, to - room));

export function Picture({ frame, toScale, zoom, chosen, onChoose }: Props) {
  const [ref, size] = useSize<HTMLDivElement>();
  const [scroll, setScroll] = useState({ left: 0, top: 0 });
  const offsets = useMemo(() => new Set(frame.fields.map((field) => field.offset)).size, [frame]);
  const largest = useMemo(() => new Set(largestFirst(frame.fields).slice(0, alwaysNamed)), [frame]);
  const fittedRoom = Math.max(Math.min(leastRoom, (offsets + 2) * readableHeight), size.height - headHeight - 2 * margin - 1);
  const room = fittedRoom * Math.max(2, (2 * offsets * readableHeight) / fittedRoom) ** zoom;
  const bands = useMemo(() => bandsOf(frame, room, toScale), [frame, room, toScale]);
  const runs = useMemo(() => frame.fields.map(runsOf), [frame]);

  // Fields that cross no suspend, and are in the frame only for their address, get a last column.
  const idle = frame.suspends.length;
  const hasIdle = runs.some((own) => own.length === 0);
  const columns = Math.max(1, idle + Number(hasIdle));
  const fitted = Math.max(1, size.width - axisWidth - 16) / columns;
  const column = fitted * Math.max(1, roomyColumn / fitted) ** zoom;
  const width = column * columns;
  const height = heightOf(bands, bands.at(-1)?.to ?? 0);
  const viewport = {
    left: scroll.left - 100,
    right: scroll.left + size.width + 100,
    top: scroll.top - 100,
    bottom: scroll.top + size.height + 100,
  };
  const isVisible = (top: number, bottom: number) => bottom >= viewport.top && top <= viewport.bottom;
  const boxes = frame.fields.flatMap((field, key) => {
    const [top, bottom] = [heightOf(bands, field.offset), heightOf(bands, field.offset + field.size)];
    const all: Run[] = runs[key]?.length ? runs[key] : [[idle, idle]];
    const own = all.filter(([first, last]) => (last + 1) * column >= viewport.left && first * column <= viewport.right);
    // Until the picture has been measured, its boxes would be laid out for nothing.
    return size.width > 0 && own.length > 0 && isVisible(top, bottom)
      ? [{ key, field, runs: own, top, height: bottom - top }]
      : [];
  });
  // A name beside a box must lie over the neighbours.
  boxes.sort((a, b) => Number(largest.has(a.field)) - Number(largest.has(b.field)));
  useLayoutEffect(() => {
    if (!chosen || !ref.current) return;
    const [first, last] = "index" in chosen ? [chosen.index, chosen.index] : (runsOf(chosen)[0] ?? [idle, idle]);
    const { scrollLeft, scrollTop } = ref.current;
    const left = scrolledTo(scrollLeft, size.width - axisWidth, first * column, (last + 1) * column);
    if ("index" in chosen) return ref.current.scrollTo({ left });
    const [top, bottom] = [heightOf(bands, chosen.offset), heightOf(bands, chosen.offset + chosen.size) + 2 * margin];
    ref.current.scrollTo({ left, top: scrolledTo(scrollTop, size.height - headHeight, top, bottom) });
  }, [chosen, zoom]);
  // Thousands of boxes come over several frames, so that the page is never held for long.
  const [drawn, setDrawn] = useState(boxesPerFrame);
  const isPartial = drawn < boxes.length;
  useEffect(() => {
    if (isPartial) setDrawn(drawn + boxesPerFrame);
  }, [drawn, isPartial]);
  const onScroll = () => setScroll({ left: ref.current?.scrollLeft ?? 0, top: ref.current?.scrollTop ?? 0 });
  const summary = `${count(frame.fields.length, "field")} across ${count(frame.suspends.length, "suspend")}. Left and Right choose a suspend. The table has the same facts.`;

  return (
    <div
      class="picture"
      ref={ref}
      role="img"
      aria-busy={isPartial}
      aria-label={`Picture of the frame: ${summary}`}
      tabIndex={0}
      onScroll={onScroll}
    >
      <svg class="corner" width={axisWidth} height={headHeight}>
        <text x={axisWidth - 8} y={38}>
          live
        </text>
        <text x={axisWidth - 8} y={55}>
          suspend
        </text>
      </svg>
      <svg class="heads" width={width} height={headHeight}>
        <SuspendHeads frame={frame} column={column} viewport={viewport} chosen={chosen} onChoose={onChoose} />
        {hasIdle && column >= 30 && (
          <text x={(idle + 0.5) * column} y={55}>
            none
          </text>
        )}
      </svg>
      <svg class="axis" width={axisWidth} height={height + 2 * margin}>
        <Axis bands={bands} viewport={viewport} />
      </svg>
      <svg class="plot" width={width} height={height + 2 * margin}>
        <pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <path d="M3 0v6" />
        </pattern>
        <g transform={`translate(0 ${margin})`}>
          <rect class="ground" width={width} height={height} rx={4} />
          {frame.widest >= 0 && (
            <rect class="widest" x={frame.widest * column} y={-margin} width={Math.max(2, column)} height={height + 2 * margin} />
          )}
          {chosen && "index" in chosen && (
            <rect
              class="at-suspend"
              x={chosen.index * column}
              y={-margin}
              width={Math.max(2, column)}
              height={height + 2 * margin}
            />
          )}
          {bands
            .filter((band) => band.fields === 0 && isVisible(band.top, band.top + band.height))
            .map((band) => (
              <g class="padding">
                <rect y={band.top} width={width} height={band.height} />
                {band.height >= 14 && (
                  <text x={8} y={band.top + band.height / 2 + 4}>{`padding, ${number(band.to - band.from)} B`}</text>
                )}
              </g>
            ))}
          <path
            class="cache-lines"
            d={cacheLinesOf(bands)
              .map((offset) => `M0 ${Math.round(heightOf(bands, offset)) + 0.5}h${width}`)
              .join("")}
          />
          {boxes.slice(0, drawn).map(({ key, ...box }) => (
            <FieldBox
              key={key}
              {...box}
              column={column}
              isChosen={box.field === chosen}
              nameWithin={largest.has(box.field) || box.field === chosen ? width : undefined}
              onClick={() => onChoose(box.field)}
            />
          ))}
        </g>
      </svg>
    </div>
  );
}
