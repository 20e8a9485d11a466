// Compares the frames of two builds of a module.

import type { Field, Frame } from "tenon/worker";

/** Drops what clang adds to the name of a class in the IR, as the command's report does. */
export const typeOf = ({ type }: Field) => /^%"?(?:class|struct|union)\.([^."]*)/.exec(type)?.[1] ?? type;

/** Finds each coroutine's frame in another build, where its parameters, and so its IR name, may differ. */
export function counterparts(frames: Frame[], others: Frame[]): Map<Frame, Frame | undefined> {
  const byName = new Map(others.map((other) => [other.function, other]));
  const [own, theirs] = [frames, others].map((list) => Map.groupBy(list, (frame) => frame.shortName));
  const only = (namesakes: Frame[] = []) => (namesakes.length === 1 ? namesakes[0] : undefined);
  return new Map(
    frames.map((frame) => [
      frame,
      byName.get(frame.function) ?? (only(own?.get(frame.shortName)) && only(theirs?.get(frame.shortName))),
    ]),
  );
}

export interface Change {
  name: string;
  before: number;
  after: number;
}

// The compiler's own names for values change with every edit, so those are told apart only by their type.
const nameOf = (field: Field) => (/^%(\d+|(ref|agg)\.tmp\d*)$/.test(field.name) ? `temporary ${typeOf(field)}` : field.name);

/** Returns the fields whose size has changed, the greatest change first. */
export function changesOf(before: Frame, after: Frame): Change[] {
  const changes = new Map<string, Change>();
  for (const [side, frame] of [["before", before] as const, ["after", after] as const]) {
    const sizes = [...frame.fields.map((field) => [nameOf(field), field.size] as const), ["(padding)", frame.padding] as const];
    for (const [name, size] of sizes) {
      const change = changes.get(name) ?? { name, before: 0, after: 0 };
      change[side] += size;
      changes.set(name, change);
    }
  }
  const amount = (change: Change) => Math.abs(change.after - change.before);
  return [...changes.values()].filter((change) => amount(change) > 0).sort((a, b) => amount(b) - amount(a));
}
