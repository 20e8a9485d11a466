// Lines up two versions of a function.

import { diffArrays } from "diff";
import { essenceOf } from "./outline";

// Past this the two are shown as wholly different, which is true if not helpful.
const patienceMs = 40;

/** Returns the indexes of the lines that match, in order. */
function matchesOf(before: string[], after: string[]): [number, number][] {
  // The search slows with every difference, so lines that have no twin are left out of it.
  const withTwins = (own: string[], other: Set<string>) => own.flatMap((key, at) => (other.has(key) ? [{ key, at }] : []));
  const [left, right] = [withTwins(before, new Set(after)), withTwins(after, new Set(before))];
  const matches: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(left, right, {
    comparator: (a, b) => a.key === b.key,
    timeout: patienceMs,
  }) ?? []) {
    for (let n = 0; !added && !removed && n < count; n++) matches.push([left[i + n]?.at ?? 0, right[j + n]?.at ?? 0]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return matches;
}

/** Lines that differ, and then one that does not. */
export interface Hunk {
  removed: string[];
  added: string[];
  /** The line that follows in both, unless this is the end. */
  same?: { before: string; after: string };
}

export async function align(before: string[], after: string[], pause: () => Promise<void>): Promise<Hunk[]> {
  const keysBefore = before.map(essenceOf);
  await pause();
  const keysAfter = after.map(essenceOf);
  await pause();
  let [i, j] = [0, 0];
  const hunks = matchesOf(keysBefore, keysAfter).map(([left, right]): Hunk => {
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
