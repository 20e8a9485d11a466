// Syntax highlighting. No token of IR spans lines, so only the visible lines are read, whatever the size of the module.

export type Language = "ir" | "source" | "plain";

const words = (list: string) => `\\b(?:${list.split(" ").join("|")})\\b`;

const name = String.raw`(?:"[^"]*"|[-\w$.]+)`;

const opcodes =
  "ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable fneg add fadd sub fsub mul fmul udiv sdiv " +
  "fdiv urem srem frem shl lshr ashr and or xor extractelement insertelement shufflevector extractvalue insertvalue alloca load store " +
  "fence cmpxchg atomicrmw getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast " +
  "addrspacecast icmp fcmp phi select freeze call va_arg landingpad catchpad cleanuppad define declare global constant type attributes " +
  "target source_filename alias ifunc";

/** Each group's name is the class of its token. */
const rules: Record<Exclude<Language, "plain">, Record<string, string>> = {
  ir: {
    comment: ";.*",
    label: `^${name}:`,
    string: 'c?"[^"]*"?',
    local: `%${name}`,
    global: `[@$]${name}`,
    meta: String.raw`[!#][-\w$.]+`,
    keyword: words(opcodes),
    type: words(String.raw`i\d+ ptr void half bfloat float double fp128 x86_fp80 ppc_fp128 label token metadata`),
    number: String.raw`-?\b\d[\w.+]*|` + words("true false null none undef poison zeroinitializer"),
  },
  source: {
    comment: "//.*",
    string: String.raw`"(?:[^"\\]|\\.)*"|<\w+\.h>`,
    meta: String.raw`^#\w+|^#\[.*|@\w+`,
    keyword: words(
      "co_await co_yield co_return return if else for while do in struct mutable function end const static sizeof pub fn let mut as global",
    ),
    type: words(String.raw`void char int long unsigned double usize u\d+ [A-Z]\w*`),
    number: String.raw`\b\d[\w.]*`,
  },
};

const compile = (language: keyof typeof rules) =>
  new RegExp(
    Object.entries(rules[language])
      .map(([kind, pattern]) => `(?<${kind}>${pattern})`)
      .join("|"),
    "g",
  );

const patterns = { ir: compile("ir"), source: compile("source") };

const longestHighlighted = 2000;

export interface Token {
  from: number;
  to: number;
  kind: string;
}

export function tokenize(line: string, language: Language): Token[] {
  if (language === "plain") return [];
  return Array.from(line.slice(0, longestHighlighted).matchAll(patterns[language]), ({ index, 0: text, groups = {} }) => ({
    from: index,
    to: index + text.length,
    kind: `syntax-${Object.keys(groups).find((kind) => groups[kind]) ?? ""}`,
  }));
}

/** The name that IR spells after its sigil, without quotes and escapes. */
export function unquote(spelled: string): string {
  if (!spelled.startsWith('"')) return spelled;
  const escaped = spelled
    .slice(1, -1)
    .replace(/\\\\|\\([0-9a-f]{2})|%/gi, (all, hex?: string) => (hex ? `%${hex}` : encodeURIComponent(all[0] ?? "")));
  try {
    return decodeURIComponent(escaped);
  } catch {
    return spelled; // its bytes are not UTF-8
  }
}

export const globalName = new RegExp(`@(${name})`);
export const labelName = new RegExp(String.raw`^\s*(${name}):`);
