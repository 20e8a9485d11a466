// Lines up two versions of a function.

import { diffArrays } from "diff";
import { Numbering, withSameOperands } from "./numbering";

// The search is quadratic in the differences. Past so many it gives up, and the lines are shown as all different.
const mostDifferences = 1000;

/** Returns the indexes of the lines that match, in order. */
function matchesOf(before: string[], after: string[]): [number, number][] {
  if (before.length === 0 || after.length === 0) return [];
  // The search slows with every difference, so lines that occur on one side only are left out of it.
  const inBoth = (own: string[], other: Set<string>) => own.flatMap((key, at) => (other.has(key) ? [{ key, at }] : []));
  const [left, right] = [inBoth(before, new Set(after)), inBoth(after, new Set(before))];
  const matches: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(left, right, {
    comparator: (a, b) => a.key === b.key,
    maxEditLength: mostDifferences,
  }) ?? []) {
    for (let n = 0; !added && !removed && n < count; n++) matches.push([left[i + n]?.at ?? 0, right[j + n]?.at ?? 0]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return matches;
}

/** Matches the lines that compute the same, and then between those the lines that look the same. */
function pairsOf(before: Numbering, after: Numbering): [number, number][] {
  const keys = ({ lines }: Numbering, key: "value" | "shape", from?: number, to?: number) =>
    lines.slice(from, to).map((line) => line[key]);
  const sure = matchesOf(keys(before, "value"), keys(after, "value"));
  const pairs: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const [left, right] of [...sure, [before.lines.length, after.lines.length] as const]) {
    for (const [a, b] of matchesOf(keys(before, "shape", i, left), keys(after, "shape", j, right))) pairs.push([i + a, j + b]);
    pairs.push([left, right]);
    [i, j] = [left + 1, right + 1];
  }
  return withSameOperands(before, after, pairs.slice(0, -1));
}

/** Lines that differ, and then one that does not. */
export interface Hunk {
  removed: string[];
  added: string[];
  /** The line that follows in both, unless this is the end. */
  same?: { before: string; after: string };
}

export async function align(before: string[], after: string[], pause: () => Promise<void>): Promise<Hunk[]> {
  const old = new Numbering(before);
  await pause();
  const now = before === after ? old : new Numbering(after);
  await pause();
  let [i, j] = [0, 0];
  const hunks = pairsOf(old, now).map(([left, right]): Hunk => {
    const hunk = {
      removed: before.slice(i, left),
      added: after.slice(j, right),
      same: { before: before[left] ?? "", after: after[right] ?? "" },
    };
    [i, j] = [left + 1, right + 1];
    return hunk;
  });
  return [...hunks, { removed: before.slice(i), added: after.slice(j) }];
}
