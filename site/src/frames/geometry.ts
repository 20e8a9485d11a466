// Where a frame's bytes and suspends go in its picture.

import type { Field, Frame } from "tenon/worker";

export const cacheLine = 64;

/** A run of bytes that the same fields cover. */
export interface Band {
  from: number;
  to: number;
  /** How many fields cover it: none is padding, and several share it. */
  fields: number;
  /** Says that a field, or padding, starts here. */
  isStart: boolean;
  top: number;
  height: number;
}

export const readableHeight = 19;

/** The share of the height that is always divided in proportion to the fields' sizes. */
const leastToScale = 0.22;

/** Cuts a frame wherever a field starts or ends. */
function cut({ fields, size }: Frame): Band[] {
  const changes = new Map([0, size].map((edge) => [edge, 0]));
  for (const field of fields) {
    changes.set(field.offset, (changes.get(field.offset) ?? 0) + 1);
    changes.set(field.offset + field.size, (changes.get(field.offset + field.size) ?? 0) - 1);
  }
  const edges = [...changes.keys()].sort((a, b) => a - b);
  const starts = new Set(fields.map((field) => field.offset));
  let covering = 0;
  return edges.slice(1).map((to, i) => {
    const from = edges[i] ?? 0;
    covering += changes.get(from) ?? 0;
    return { from, to, fields: covering, isStart: covering === 0 || starts.has(from), top: 0, height: 0 };
  });
}

export const largestFirst = (fields: Field[]) =>
  fields.toSorted((a, b) => b.size - a.size || b.liveAcross.length - a.liveAcross.length);

/** Makes fields tall enough for their labels, the largest first, until `budget` pixels are used up. It returns those left over. */
function makeReadable(bands: Band[], { fields }: Frame, budget: number, perByte: number): number {
  const visible = Math.min(3, budget / 4 / bands.length);
  for (const band of bands) band.height = visible;
  let left = budget - visible * bands.length;
  const startingAt = new Map(bands.map((band, i) => [band.from, i]));
  const padding = bands.filter((band) => band.fields === 0).map(({ from, to }) => ({ offset: from, size: to - from }));
  for (const { offset, size } of [...largestFirst(fields), ...padding]) {
    if (size === 0 || size * perByte >= readableHeight) continue;
    const own = bands.slice(startingAt.get(offset), startingAt.get(offset + size));
    const lack = readableHeight - own.reduce((sum, band) => sum + band.height, size * perByte);
    if (lack > left) break;
    if (lack <= 0) continue;
    for (const band of own) band.height += lack / own.length;
    left -= lack;
  }
  return left;
}

/** Fits a frame in a height. Unless `toScale`, small fields get more than their share, since a flag may stand beside a 4 kB buffer. */
export function bandsOf(frame: Frame, room: number, toScale: boolean): Band[] {
  const bands = cut(frame);
  const size = bands.at(-1)?.to ?? 1;
  const reserved = room * leastToScale;
  const bySize = toScale ? room : reserved + makeReadable(bands, frame, room - reserved, reserved / size);
  let top = 0;
  for (const band of bands) {
    band.top = top;
    band.height += (bySize * (band.to - band.from)) / size;
    top += band.height;
  }
  return bands;
}

/** The height at which a byte starts. */
export function heightOf(bands: Band[], offset: number): number {
  let [low, high] = [0, bands.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((bands[middle]?.to ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  const band = bands[low];
  return band ? band.top + (band.height * (offset - band.from)) / (band.to - band.from) : 0;
}

/** The offsets at which cache lines start, but for those that would crowd their neighbours. */
export function cacheLinesOf(bands: Band[]): number[] {
  return bands.flatMap(({ from, to, height }) => {
    const first = Math.max(cacheLine, Math.ceil(from / cacheLine) * cacheLine);
    const isCrowded = (height * cacheLine) / (to - from) < 6;
    return Array.from({ length: isCrowded ? 0 : Math.ceil((to - first) / cacheLine) }, (_, i) => first + i * cacheLine);
  });
}

export type Run = [first: number, last: number];

/** The unbroken runs of suspends that a field is live across. */
export function runsOf({ liveAcross }: Field): Run[] {
  const runs: Run[] = [];
  for (const suspend of liveAcross) {
    const last = runs.at(-1);
    if (last?.[1] === suspend - 1) last[1] = suspend;
    else runs.push([suspend, suspend]);
  }
  return runs;
}

export const spellRuns = (field: Field) =>
  runsOf(field)
    .map(([first, last]) => (first === last ? first : `${first}–${last}`))
    .join(", ") || "none";
