// Lays a control-flow graph out in layers, after Sugiyama, Tagawa and Toda (1981), in near-linear time.
// General graph libraries take minutes over the thousands of blocks that real functions have.

import type { FlowBlock, FlowEdge, FlowGraph } from "tenon/worker";

export const blockWidth = 216;
export const lineHeight = 15;
export const titleHeight = 26;
export const mostLines = 3;

const layerGap = 44;
const blockGap = 28;
const laneWidth = 14;
/** An edge across more layers is drawn as a labelled stub, since lanes for all could outnumber the blocks many times. */
const longestEdge = 24;
/** The edges that close loops are drawn whole at any length, until they have this many lanes for each block. */
const backLanesPerBlock = 8;

export interface Box {
  block: FlowBlock;
  x: number;
  y: number;
  height: number;
}

export interface Route {
  edge: FlowEdge;
  path: string;
  /** Where the edge leaves its block. */
  start: { x: number; y: number };
  isStub: boolean;
  bounds: { left: number; right: number; top: number; bottom: number };
}

export interface Layout {
  boxes: Box[];
  routes: Route[];
  width: number;
  height: number;
}

/** A block, or a lane: the dummy node that holds a place for the edges that pass through a layer. */
interface Node {
  layer: number;
  width: number;
  /** The middle. Until the nodes are placed, it only gives their order. */
  x: number;
  above: Node[];
  below: Node[];
}

interface BlockNode extends Node {
  block: FlowBlock;
  height: number;
  exits: Arc[];
  /** The lanes that the edges to this block share, by layer. */
  lanes: Map<number, Node>;
  state: "new" | "open" | "done";
}

interface Arc {
  edge: FlowEdge;
  from: BlockNode;
  to: BlockNode;
  /** Says that the edge closes a cycle, and so runs upwards. */
  isBack: boolean;
  lanes?: Node[];
}

/** Marks the edges that close a cycle, and puts every block below the blocks that lead to it. */
function assignLayers(nodes: BlockNode[]): void {
  const postorder: BlockNode[] = [];
  let visited = 0;
  for (const root of nodes) {
    const stack: { node: BlockNode; next: number }[] = [];
    const enter = (node: BlockNode) => {
      node.state = "open";
      node.x = visited++;
      stack.push({ node, next: 0 });
    };
    if (root.state === "new") enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const arc = top.node.exits[top.next++];
      if (!arc) {
        top.node.state = "done";
        postorder.push(top.node);
        stack.pop();
      } else if (arc.to.state === "new") enter(arc.to);
      else arc.isBack = arc.to.state === "open";
    }
  }
  for (const node of postorder.reverse()) {
    for (const { to, isBack } of node.exits) if (!isBack) to.layer = Math.max(to.layer, node.layer + 1);
  }
}

function join(upper: Node, lower: Node): void {
  if (upper.below.at(-1) === lower) return;
  upper.below.push(lower);
  lower.above.push(upper);
}

/** Gives an edge a lane in each layer that it passes, in the order of travel. */
function addLanes(arc: Arc, layers: Node[][], spare: { lanes: number }): void {
  const { from, to, isBack } = arc;
  const [first, last] = isBack ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
  if (last - first >= longestEdge) {
    if (!isBack || spare.lanes < last - first) return;
    spare.lanes -= last - first;
  }
  const lanes: Node[] = [];
  for (let layer = first; layer <= last; layer++) {
    let lane = to.lanes.get(layer);
    if (!lane) {
      lane = { layer, width: laneWidth, x: isBack ? to.x - 0.5 : to.x, above: [], below: [] };
      to.lanes.set(layer, lane);
      layers[layer]?.push(lane);
    }
    const previous = lanes.at(-1) ?? (isBack ? undefined : from);
    if (previous) join(previous, lane);
    lanes.push(lane);
  }
  if (!isBack) join(lanes.at(-1) ?? from, to);
  arc.lanes = isBack ? lanes.reverse() : lanes;
}

const meanX = (nodes: Node[], otherwise: number) =>
  nodes.length > 0 ? nodes.reduce((sum, node) => sum + node.x, 0) / nodes.length : otherwise;

/** Moves a layer's nodes as close to their ideal x as their order and widths allow: isotonic regression, by pooling adjacent violators. */
function settle(layer: Node[], ideal: (node: Node) => number): void {
  const pools: { sum: number; weight: number; members: { node: Node; offset: number }[] }[] = [];
  let edge = 0;
  for (const node of layer) {
    // Lanes give way to blocks, or else every loop would push the rest of the function aside.
    const [room, weight] = node.width === laneWidth ? [laneWidth, 0.01] : [node.width + blockGap, 1];
    const offset = edge + room / 2;
    edge += room;
    let pool = { sum: (ideal(node) - offset) * weight, weight, members: [{ node, offset }] };
    for (let last = pools.at(-1); last && last.sum / last.weight > pool.sum / pool.weight; last = pools.at(-1)) {
      last.sum += pool.sum;
      last.weight += pool.weight;
      for (const member of pool.members) last.members.push(member);
      pool = pools.pop() ?? last;
    }
    pools.push(pool);
  }
  for (const { sum, weight, members } of pools) for (const { node, offset } of members) node.x = sum / weight + offset;
}

/** Orders each layer by the nodes above it, and then straightens the edges. */
function placeAcross(layers: Node[][], headers: Map<Node, BlockNode>): void {
  for (const layer of layers) {
    // The top of a loop's lane has nothing above it, and stays beside the header.
    const ideal = (node: Node) => meanX((headers.get(node) ?? node).above, 0);
    const ideals = new Map(layer.map((node) => [node, ideal(node)]));
    layer.sort((a, b) => (ideals.get(a) ?? 0) - (ideals.get(b) ?? 0) || a.x - b.x);
    settle(layer, (node) => ideals.get(node) ?? 0);
  }
  for (let round = 0; round < 2; round++) {
    for (const layer of layers.toReversed()) settle(layer, (node) => meanX(node.below, meanX(node.above, node.x)));
    for (const layer of layers) settle(layer, (node) => meanX(node.above, headers.get(node)?.x ?? node.x));
  }
}

interface Rows {
  top: (layer: number) => number;
  bottom: (layer: number) => number;
}

function routeOf({ edge, from, to, isBack, lanes }: Arc, startX: number, rows: Rows): Route {
  const start = { x: startX, y: rows.top(from.layer) + from.height };
  let [x, y] = [startX, rows.bottom(from.layer)];
  const bounds = { left: x, right: x, top: start.y, bottom: y + layerGap };
  if (!lanes) return { edge, start, bounds, isStub: true, path: `M${x} ${start.y}v16` };
  let path = `M${x} ${start.y}V${y}`;
  /** Leaves and arrives upright, heading down for 1 and up for -1. */
  const curveTo = (nextX: number, nextY: number, leaving: number, arriving: number) => {
    const reach = layerGap / 2;
    path += `C${x} ${y + leaving * reach} ${nextX} ${nextY - arriving * reach} ${nextX} ${nextY}`;
    [x, y] = [nextX, nextY];
    Object.assign(bounds, {
      left: Math.min(bounds.left, x),
      right: Math.max(bounds.right, x),
      top: Math.min(bounds.top, y - reach),
      bottom: Math.max(bounds.bottom, y),
    });
  };
  let heading = 1;
  for (const lane of lanes) {
    const [enter, leave] = isBack
      ? [rows.bottom(lane.layer), rows.top(lane.layer) - 6]
      : [rows.top(lane.layer), rows.bottom(lane.layer)];
    curveTo(lane.x, enter, heading, (heading = isBack ? -1 : 1));
    path += `V${(y = leave)}`;
  }
  const side = Math.max(-1, Math.min(1, (x - to.x) / blockWidth));
  curveTo(to.x + side * blockWidth * (isBack ? 0.42 : 0.25), rows.top(to.layer) - 7, heading, 1);
  return { edge, start, bounds, isStub: false, path: `${path}v1` };
}

export async function layOut({ blocks, edges }: FlowGraph, pause: () => Promise<void>): Promise<Layout> {
  const nodes = blocks.map((block): BlockNode => {
    const height = titleHeight + Math.min(block.instructions.length, mostLines + 1) * lineHeight + 8;
    return { block, height, layer: 0, width: blockWidth, x: 0, above: [], below: [], exits: [], lanes: new Map(), state: "new" };
  });
  const named = new Map(nodes.map((node) => [node.block.name, node]));
  for (const edge of edges) {
    const [from, to] = [named.get(edge.from), named.get(edge.to)];
    if (from && to) from.exits.push({ edge, from, to, isBack: false });
  }
  assignLayers(nodes);
  await pause();

  const layers: Node[][] = [];
  const heights: number[] = [];
  for (const node of nodes) {
    (layers[node.layer] ??= []).push(node);
    heights[node.layer] = Math.max(heights[node.layer] ?? 0, node.height);
  }
  const spare = { lanes: backLanesPerBlock * nodes.length };
  for (const node of nodes) for (const arc of node.exits) addLanes(arc, layers, spare);
  await pause();
  placeAcross(
    layers,
    new Map(nodes.flatMap((node) => [node.lanes.get(node.layer) ?? []].flat().map((lane) => [lane, node] as const))),
  );
  await pause();

  const all = layers.flat();
  const left = all.reduce((least, node) => Math.min(least, node.x - node.width / 2), Infinity);
  for (const node of all) node.x = Math.round(node.x - left);
  let height = 0;
  const tops = heights.map((own) => (height += own + layerGap) - own - layerGap);
  const rows: Rows = { top: (layer) => tops[layer] ?? 0, bottom: (layer) => (tops[layer] ?? 0) + (heights[layer] ?? 0) };
  const routes = nodes.flatMap((node) => {
    const heading = (arc: Arc) => (arc.lanes ? (arc.lanes[0] ?? arc.to).x : Number.MAX_SAFE_INTEGER);
    const exits = node.exits.toSorted((a, b) => heading(a) - heading(b));
    return exits.map((arc, i) => routeOf(arc, Math.round(node.x + blockWidth * ((i + 0.5) / exits.length - 0.5)), rows));
  });
  return {
    boxes: nodes.map(({ block, x, layer, height: own }) => ({ block, x: x - blockWidth / 2, y: rows.top(layer), height: own })),
    routes,
    width: all.reduce((most, node) => Math.max(most, node.x + node.width / 2), 0),
    height: height - layerGap,
  };
}
