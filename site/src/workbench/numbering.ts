// Compares lines whose values have no names. Removing %5 renumbers all that follow, which is no change:
//
//   %5 = add i32 %4, 1
//   %6 = load i32, ptr %2        %5 = load i32, ptr %2
//   ret i32 %6                   ret i32 %5

import { essenceOf } from "./outline";

export interface Line {
  /** The line with its numbers blanked out. */
  shape: string;
  /** The shape, and a hash of how its operands are computed. Lines with equal values are surely the same. */
  value: string;
  /** The numbers that it gives to a value, a block or parameters. */
  defines: string[];
  uses: string[];
}

const numbered = /"[^"]*"|%(\d+)\b|^(\d+):/g;

function hash(text: string): string {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return sum.toString(36);
}

/** The lines of a function, and the line that defines each number. */
export class Numbering {
  readonly lines: Line[];
  readonly definitions = new Map<string, Line>();

  constructor(texts: string[]) {
    this.lines = texts.map((text) => this.#read(text));
    // A label says nothing of its own, and so is known by the block's first instruction.
    this.lines.forEach((line, i) => line.shape === ":" && (line.value += this.lines[i + 1]?.shape));
  }

  #read(text: string): Line {
    const line: Line = { shape: "", value: "", defines: [], uses: [] };
    const isHeader = text.startsWith("define");
    line.shape = essenceOf(text).replace(numbered, (all, value?: string, label?: string, at?: number) => {
      const number = value ?? label;
      if (number === undefined) return all;
      (isHeader || at === 0 ? line.defines : line.uses).push(number);
      return label ? ":" : "%";
    });
    const operands = line.uses.map((use) => {
      const definition = this.definitions.get(use);
      return `${definition?.value ?? ""}${definition?.defines.indexOf(use) ?? ""}`;
    });
    line.value = operands.length > 0 ? line.shape + hash(operands.join()) : line.shape;
    for (const number of line.defines) this.definitions.set(number, line);
    return line;
  }
}

/** Given the pairs of lines that have one shape, returns those whose operands are the same values too. */
export function withSameOperands(before: Numbering, after: Numbering, pairs: [number, number][]): [number, number][] {
  const renumbered = new Map<string, string>();
  const taken = new Set<string>();
  const pair = (old: string, now = "") => (renumbered.set(old, now), taken.add(now));
  for (const [i, j] of pairs) before.lines[i]?.defines.forEach((number, n) => pair(number, after.lines[j]?.defines[n]));

  const opcode = (line: Line) => /^[%=:]*(define|[a-z]{0,3})/.exec(line.shape)?.[0];
  const isSame = (old: string, now = "") => {
    const [was, is] = [before.definitions.get(old), after.definitions.get(now)];
    // Neither is defined for a type with a number, or for an entry block with no label.
    if (!was || !is) return was === is && old === now;
    // Of two equal instructions, the search may have paired the wrong one.
    if (was.value === is.value && was.shape.startsWith("%=")) return true;
    // An instruction that has changed is marked where it stands, and not at each of its uses too.
    if (!renumbered.has(old) && !taken.has(now) && opcode(was) === opcode(is)) pair(old, now);
    return renumbered.get(old) === now;
  };
  return pairs.filter(([i, j]) => before.lines[i]?.uses.every((use, n) => isSame(use, after.lines[j]?.uses[n])));
}
