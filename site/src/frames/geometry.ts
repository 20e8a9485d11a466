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

const readableHeight = 19;

/**
 * Cuts a frame wherever a field starts or ends. Unless `toScale`, every band is high enough for a
 * label, and only the room that is left goes by size, since a flag may stand beside a 4 kB buffer.
 */
export function bandsOf({ fields, size }: Frame, room: number, toScale: boolean): Band[] {
  const changes = new Map([0, size].map((edge) => [edge, 0]));
  for (const field of fields) {
    changes.set(field.offset, (changes.get(field.offset) ?? 0) + 1);
    changes.set(field.offset + field.size, (changes.get(field.offset + field.size) ?? 0) - 1);
  }
  const edges = [...changes.keys()].sort((a, b) => a - b);
  const whole = new Set(fields.map((field) => `${field.offset} ${field.offset + field.size}`));
  const starts = new Set(fields.map((field) => field.offset));
  let covering = 0;
  const bands = edges.slice(1).map((to, i): Band => {
    const from = edges[i] ?? 0;
    covering += changes.get(from) ?? 0;
    const needsLabel = covering === 0 || whole.has(`${from} ${to}`);
    const height = toScale ? 0 : needsLabel ? readableHeight : readableHeight / 4;
    return { from, to, fields: covering, isStart: covering === 0 || starts.has(from), top: 0, height };
  });
  const spare = Math.max(room - bands.reduce((sum, band) => sum + band.height, 0), room / 5);
  let top = 0;
  for (const band of bands) {
    band.top = top;
    band.height += (spare * (band.to - band.from)) / (edges.at(-1) ?? 1);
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
  runsOf(field).map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ") || "none";
