// Compares lines whose values have no names. Removing %5 renumbers all that follow, which is no change:
//
//   %5 = add i32 %4, 1
//   %6 = load i32, ptr %2        %5 = load i32, ptr %2
//   ret i32 %6                   ret i32 %5

import { comparable } from "./outline";

export interface Line {
  /** The line with its numbers blanked out. */
  shape: string;
  /** The shape, and a hash of how its operands are computed. Lines with equal values are surely the same. */
  value: string;
  /** The numbers that it gives to a value, a block or parameters. */
  defines: string[];
  uses: string[];
}

const numbered = /"[^"]*"|%(\d+)|^(\d+):/g;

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
    const live = this.#live();
    this.lines.forEach((line, i) => {
      // A label says nothing of its own, and so is known by the block's first instruction.
      if (line.shape === ":") line.value += this.lines[i + 1]?.shape;
      // Of several equal instructions, a dead one is the likeliest to have gone.
      else if (!live.has(line)) line.value += " dead";
    });
  }

  /** The lines that have an effect, and those that they depend on. */
  #live(): Set<Line> {
    const live = new Set(this.lines.filter(({ shape }) => !shape.startsWith("%=") || /^%=(\w*call|invoke)/.test(shape)));
    // A set's iterator also visits what is added meanwhile.
    for (const line of live) for (const use of line.uses) live.add(this.definitions.get(use) ?? line);
    return live;
  }

  #read(text: string): Line {
    const line: Line = { shape: "", value: "", defines: [], uses: [] };
    const isHeader = text.startsWith("define");
    line.shape = comparable(text).replace(numbered, (all, value?: string, label?: string, at?: number) => {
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

/** Pairs old numbers with new ones, each at most once. */
class Pairing {
  readonly #now = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** Pairs two numbers if both are still free, and says whether they are a pair. */
  join(old: string, now = ""): boolean {
    if (!this.#now.has(old) && !this.#taken.has(now)) {
      this.#now.set(old, now);
      this.#taken.add(now);
    }
    return this.#now.get(old) === now;
  }
}

/** Given the pairs of lines that have one shape, returns those whose operands are the same values too. */
export function withSameOperands(before: Numbering, after: Numbering, pairs: [number, number][]): [number, number][] {
  const [byPlace, byUse] = [new Pairing(), new Pairing()];
  for (const [i, j] of pairs) before.lines[i]?.defines.forEach((number, n) => byPlace.join(number, after.lines[j]?.defines[n]));

  const opcode = (line: Line) => /^[%=:]*(define|[a-z]{0,3})/.exec(line.shape)?.[0];
  const isSame = (old: string, now = "") => {
    const [was, is] = [before.definitions.get(old), after.definitions.get(now)];
    // Neither is defined for a type with a number, or for an entry block with no label.
    if (!was || !is) return was === is && old === now;
    // Equal instructions, such as a row of "alloca ptr", can be told apart only by their uses.
    if (was.value === is.value && was.shape.startsWith("%=")) return byUse.join(old, now);
    // An instruction that has changed is marked where it stands, and not at each of its uses too.
    return opcode(was) === opcode(is) && byPlace.join(old, now);
  };
  return pairs.filter(([i, j]) => before.lines[i]?.uses.every((use, n) => isSame(use, after.lines[j]?.uses[n])));
}
