// Draws the part of a control-flow graph that is in sight.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { FlowBlock } from "tenon/worker";
import { Highlighted } from "../editor/Code";
import { clip, count } from "../format";
import { Button } from "../ui/controls";
import { useSize } from "../ui/useSize";
import { blockWidth, type Box, type Layout, lineHeight, mostLines, type Route, titleHeight } from "./layout";
import { useCamera } from "./useCamera";

interface Props {
  layout: Layout;
  chosen: Set<string>;
  /** The block that keeps the region from moving. */
  blamed?: string;
  /** A block to bring into sight. A new object does so again. */
  target?: { name: string };
  onToggle: (block: FlowBlock) => void;
}

const padding = 28;
const legibleScale = 0.4;
/** Below this, so many blocks are in sight that they are drawn as a few shapes, and a click zooms in. */
const overviewScale = 0.12;
const readingScale = 0.62;
const lettersInLine = 31;

function roleOf({ name, loop, cold, reachable }: FlowBlock): string {
  if (!reachable) return "unreachable";
  return cold ? "cold" : loop === name ? "loop header" : loop ? "loop" : "";
}

function BlockText({ block }: { block: FlowBlock }) {
  const { name, instructions } = block;
  const role = roleOf(block);
  const hidden = instructions.length - mostLines;
  // The last instruction says where the edges come from, and so always shows.
  const lines =
    hidden > 1 ? [...instructions.slice(0, mostLines - 1), `; ${hidden} more`, ...instructions.slice(-1)] : instructions;
  return (
    <>
      <text class="name" x={10} y={18}>
        {clip(`%${name}`, 27 - role.length)}
      </text>
      <text class="role" x={blockWidth - 10} y={17}>
        {role}
      </text>
      {lines.map((line, i) => (
        <text x={10} y={titleHeight + 10 + i * lineHeight}>
          <Highlighted as="tspan" line={clip(line.replace(/,? !\w.*/, "").replace(/\s+/g, " "), lettersInLine)} />
        </text>
      ))}
    </>
  );
}

function Edge({ route: { edge, path, start, isStub }, isLabelled }: { route: Route; isLabelled: boolean }) {
  return (
    <g class={`edge ${edge.back ? "back" : ""} ${edge.label === "unwind" ? "unwind" : ""}`}>
      <path d={path} marker-end="url(#arrow)" />
      {isLabelled && edge.label && (
        <text x={start.x + 6} y={start.y + 12}>
          {clip(edge.label, 10)}
        </text>
      )}
      {isLabelled && isStub && (
        <text x={start.x} y={start.y + 34} text-anchor="middle">
          {clip(`to %${edge.to}`, 18)}
        </text>
      )}
    </g>
  );
}

/** The whole graph, as one path for each kind of block and one for the edges. */
function Overview({ layout: { boxes, routes }, chosen }: Pick<Props, "layout" | "chosen">) {
  const kinds = Map.groupBy(boxes, ({ block }) => (chosen.has(block.name) ? "chosen" : roleOf(block)));
  return (
    <g class="overview" aria-hidden="true">
      <g class="edge">
        <path d={routes.map((route) => route.path).join("")} />
      </g>
      {[...kinds].map(([kind, own]) => (
        <path
          class={`blocks ${kind}`}
          d={own.map(({ x, y, height }) => `M${x} ${y}h${blockWidth}v${height}h${-blockWidth}z`).join("")}
        />
      ))}
    </g>
  );
}

export function Graph({ layout, chosen, blamed, target, onToggle }: Props) {
  const [ref, { width, height }] = useSize<HTMLDivElement>();
  const wholeScale = Math.max(1e-4, Math.min(1, (width - 2 * padding) / layout.width, (height - 2 * padding) / layout.height));
  const { camera, setCamera, pan, zoom, handlers } = useCamera(Math.min(overviewScale, wholeScale));
  const [active, setActive] = useState(0);
  const { boxes, routes } = layout;

  const fit = (scale: number) => {
    const middle = layout.width * scale <= width ? layout.width / 2 : (boxes[0]?.x ?? 0) + blockWidth / 2;
    setCamera({ scale, x: width / 2 - middle * scale, y: Math.max(padding, (height - layout.height * scale) / 2) });
  };
  useLayoutEffect(() => fit(Math.max(readingScale, wholeScale)), [width > 0]);

  const { x, y, scale } = camera;
  const sight = { left: -x / scale, top: -y / scale, right: (width - x) / scale, bottom: (height - y) / scale };
  const visit = (index: number) => {
    const box = boxes[index];
    if (!box) return;
    setActive(index);
    const isWhole =
      box.x >= sight.left && box.x + blockWidth <= sight.right && box.y >= sight.top && box.y + box.height <= sight.bottom;
    const next = scale < legibleScale ? readingScale : scale;
    if (!isWhole || next !== scale)
      setCamera({ scale: next, x: width / 2 - (box.x + blockWidth / 2) * next, y: height / 3 - box.y * next });
  };
  useLayoutEffect(() => target && visit(boxes.findIndex((box) => box.block.name === target.name)), [target]);

  const zoomBy = (factor: number) => zoom(factor, width / 2, height / 2);
  const onKeyDown = (event: KeyboardEvent) => {
    const arrow = (dx: number, dy: number) => () => (event.shiftKey ? pan(-80 * dx, -80 * dy) : visit(active + dx + dy));
    const toggle = () => boxes[active] && onToggle(boxes[active].block);
    const actions: Record<string, () => unknown> = {
      ArrowDown: arrow(0, 1),
      ArrowUp: arrow(0, -1),
      ArrowRight: arrow(1, 0),
      ArrowLeft: arrow(-1, 0),
      Home: () => visit(0),
      End: () => visit(boxes.length - 1),
      " ": toggle,
      Enter: toggle,
      "+": () => zoomBy(1.3),
      "=": () => zoomBy(1.3),
      "-": () => zoomBy(1 / 1.3),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };

  const isOverview = scale < overviewScale;
  const overview = useMemo(() => isOverview && <Overview layout={layout} chosen={chosen} />, [isOverview, layout, chosen]);
  const zoomToClick = ({ offsetX, offsetY }: MouseEvent) => zoom(readingScale / scale, offsetX, offsetY);

  const isSeen = (left: number, top: number, right: number, bottom: number) =>
    right >= sight.left && left <= sight.right && bottom >= sight.top && top <= sight.bottom;
  const drawBox = ({ block, x: left, y: top, height: own }: Box, i: number) => {
    if (i !== active && (isOverview || !isSeen(left, top, left + blockWidth, top + own))) return [];
    const role = roleOf(block);
    const onClick = () => {
      setActive(i);
      onToggle(block);
    };
    return (
      <g
        key={i}
        id={`block-${i}`}
        role="option"
        aria-label={`%${block.name}${role && `, ${role}`}`}
        aria-selected={chosen.has(block.name)}
        class={`block ${role} ${i === active ? "active" : ""} ${block.name === blamed ? "blamed" : ""} ${block.name === target?.name ? "target" : ""}`}
        transform={`translate(${left} ${top})`}
        onClick={onClick}
      >
        <title>
          {[
            `%${block.name}: ${count(block.instructions.length, "instruction")}`,
            block.loop && `in the loop at %${block.loop}, depth ${block.loopDepth}`,
            block.cold && `cold: ${block.cold}`,
          ]
            .filter(Boolean)
            .join("\n")}
        </title>
        <rect class="ring" x={-5} y={-5} width={blockWidth + 10} height={own + 10} rx={11} />
        <rect class="body" width={blockWidth} height={own} rx={7} />
        {scale >= legibleScale && <BlockText block={block} />}
        {scale < legibleScale && scale >= legibleScale / 2 && (
          <text class="name far" x={blockWidth / 2} y={own / 2 + 10}>
            {clip(`%${block.name}`, 11)}
          </text>
        )}
      </g>
    );
  };
  // All edges of a large switch pass through any view of it. More than 600 could not be told apart, so only some are drawn.
  const seenRoutes = routes.filter(
    ({ bounds }) => !isOverview && isSeen(bounds.left - 80, bounds.top, bounds.right + 80, bounds.bottom),
  );
  const stride = Math.ceil(seenRoutes.length / 600);

  return (
    <div class="graph" ref={ref}>
      <svg
        role="listbox"
        aria-label="Blocks"
        aria-multiselectable="true"
        aria-activedescendant={boxes[active] && `block-${active}`}
        tabindex={0}
        onKeyDown={onKeyDown}
        {...handlers}
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="2"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0l8 4-8 4z" />
        </marker>
        {isOverview && <rect class="backdrop" width="100%" height="100%" onClick={zoomToClick} />}
        <g transform={`translate(${x} ${y}) scale(${scale})`}>
          {overview}
          <g aria-hidden="true">
            {seenRoutes.flatMap((route, i) =>
              i % stride === 0 || route.edge.back ? (
                <Edge route={route} isLabelled={scale >= legibleScale && stride === 1} />
              ) : (
                []
              ),
            )}
          </g>
          {boxes.flatMap(drawBox)}
        </g>
      </svg>
      <div class="zoom">
        <Button icon="plus" label="Zoom in" onClick={() => zoomBy(1.3)} />
        <Button icon="minus" label="Zoom out" onClick={() => zoomBy(1 / 1.3)} />
        <Button icon="fit" label="Fit the graph" onClick={() => fit(wholeScale)} />
      </div>
    </div>
  );
}
