// The two things that running a program needs from the bytes of its module.

const memorySection = 5;
const functionNames = 1;
export const pageSize = 2 ** 16;

class Reader {
  constructor(
    private readonly bytes: Uint8Array,
    public at = 0,
  ) {}

  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  number(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes[this.at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** Returns bytes that follow their count. */
  sized(): Uint8Array {
    const size = this.number();
    return this.bytes.subarray(this.at, (this.at += size));
  }
}

const leb128 = (n: number): number[] => (n < 0x80 ? [n] : [(n & 0x7f) | 0x80, ...leb128(n >>> 7)]);

/** Returns a module whose memory cannot grow past some pages, or nothing if it starts with more. */
export function limitMemory(module: Uint8Array<ArrayBuffer>, pages: number): Uint8Array<ArrayBuffer> | undefined {
  for (const sections = new Reader(module, 8); !sections.isDone; ) {
    const start = sections.at;
    const [id, content] = [sections.number(), sections.sized()];
    if (id !== memorySection) continue;
    const memories = new Reader(content);
    const [count, flags, least] = [memories.number(), memories.number(), memories.number()];
    if (count !== 1 || flags > 3) throw new TypeError("the program must have one memory, of 32 bits");
    if (least > pages) return undefined;
    const most = Math.min(pages, flags & 1 ? memories.number() : pageSize);
    const limits = [1, flags | 1, ...leb128(least), ...leb128(most)];
    const rest = module.subarray(sections.at);
    const limited = new Uint8Array(start + 2 + limits.length + rest.length);
    limited.set(module.subarray(0, start));
    limited.set([memorySection, limits.length, ...limits], start);
    limited.set(rest, limited.length - rest.length);
    return limited;
  }
  return module;
}

/** Returns the names of a module's functions, by index. */
export function namesOf(module: WebAssembly.Module): Map<number, string> {
  const names = new Map<number, string>();
  for (const section of WebAssembly.Module.customSections(module, "name")) {
    for (const parts = new Reader(new Uint8Array(section)); !parts.isDone; ) {
      const [id, entries] = [parts.number(), new Reader(parts.sized())];
      entries.number(); // their count
      while (id === functionNames && !entries.isDone) names.set(entries.number(), new TextDecoder().decode(entries.sized()));
    }
  }
  return names;
}
