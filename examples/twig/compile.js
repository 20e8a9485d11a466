// Compiles Twig to LLVM IR as text, in one pass. docs/guide-javascript.md explains it.

export class SourceError extends Error {
  constructor(line, message) {
    super(`line ${line}: ${message}`);
    this.line = line;
  }
}

function* scan(source) {
  let line = 1;
  for (const [text] of source.matchAll(/\n|#.*|\d+(?:\.\d+)?|\w+|[<>=!]=|\S/gu)) {
    if (text === "\n") line++;
    else if (text[0] !== "#") yield { text, line };
  }
  for (;;) yield { text: "end of file", line };
}

/** Binary operators and their instructions, from the loosest to the tightest. */
const levels = [
  { "<": "fcmp olt", ">": "fcmp ogt", "<=": "fcmp ole", ">=": "fcmp oge", "==": "fcmp oeq", "!=": "fcmp une" },
  { "+": "fadd", "-": "fsub" },
  { "*": "fmul", "/": "fdiv", "%": "frem" },
].map((level) => new Map(Object.entries(level)));

/** Spells a number by its bits, which IR takes for any double. */
const constant = (number) => `0x${new BigUint64Array(Float64Array.of(number).buffer)[0].toString(16).padStart(16, "0")}`;

const doubles = (values) => values.map((value) => `double ${value}`).join(", ");

class Compiler {
  /** Each line of IR, with the line of source that it comes from. */
  lines = [];
  defined = new Set();
  /** The declaration that each callee needs if the source does not define it. */
  called = new Map();
  /** The current function's allocas, by the variable's name. */
  variables = new Map();
  counter = 0;
  line = 1;

  constructor(source) {
    this.tokens = scan(source);
    this.token = this.tokens.next().value;
  }

  take() {
    const { text, line } = this.token;
    [this.line, this.token] = [line, this.tokens.next().value];
    return text;
  }

  accept(text) {
    return this.token.text === text && this.take();
  }

  fail(wanted) {
    throw new SourceError(this.token.line, `expected ${wanted}, found ${this.token.text}`);
  }

  expect(text) {
    if (!this.accept(text)) this.fail(text);
  }

  name() {
    return /^[a-z_]\w*$/i.test(this.token.text) ? this.take() : this.fail("a name");
  }

  /** Reads what stands between commas, up to a closing parenthesis. */
  list(item) {
    const items = [];
    while (!this.accept(")")) {
      if (items.length > 0) this.expect(",");
      items.push(item());
    }
    return items;
  }

  emit(text) {
    this.lines.push({ text, line: this.line });
  }

  value(instruction) {
    const name = `%t${this.counter++}`;
    this.emit(`  ${name} = ${instruction}`);
    return name;
  }

  label() {
    return `b${this.counter++}`;
  }

  module() {
    this.emit('@.format = private constant [7 x i8] c"%.15g\\0A\\00"');
    this.emit("declare i32 @printf(ptr, ...)");
    while (this.token.text !== "end of file") this.function();
    for (const [name, declaration] of this.called) if (!this.defined.has(name)) this.lines.push(declaration);
    return this.lines;
  }

  function() {
    this.expect("fn");
    const name = this.name();
    this.expect("(");
    const parameters = this.list(() => this.name());
    this.defined.add(name);
    this.result = name === "main" ? "i32" : "double";
    this.emit(`define ${this.result} @${name}(${doubles(parameters.map((parameter) => `%${parameter}.in`))}) {`);
    const entry = this.lines.length;
    this.variables.clear();
    for (const parameter of parameters) this.emit(`  store double %${parameter}.in, ptr ${this.declare(parameter)}`);
    this.block();
    this.return("0.0");
    this.emit("}");
    this.lines.splice(entry, 0, ...[...this.variables.values()].flat());
  }

  declare(name) {
    const start = [`  %${name}.slot = alloca double`, `  store double 0.0, ptr %${name}.slot`];
    this.variables.set(name, start.map((text) => ({ text, line: this.line })));
    return this.slot(name);
  }

  slot(name) {
    if (!this.variables.has(name)) throw new SourceError(this.line, `there is no variable ${name}`);
    return `%${name}.slot`;
  }

  block() {
    this.expect("{");
    while (!this.accept("}")) this.statement();
  }

  statement() {
    if (this.accept("print")) {
      this.value(`call i32 (ptr, ...) @printf(ptr @.format, double ${this.expression()})`);
    } else if (this.accept("return")) {
      this.return(this.expression());
      this.emit(`${this.label()}:`); // for any code that follows
    } else if (this.accept("if")) {
      this.if();
    } else if (this.accept("while")) {
      this.while();
    } else if (this.accept("let")) {
      const name = this.name();
      this.expect("=");
      this.emit(`  store double ${this.expression()}, ptr ${this.declare(name)}`);
    } else {
      const name = this.name();
      if (this.accept("=")) this.emit(`  store double ${this.expression()}, ptr ${this.slot(name)}`);
      else this.call(name);
    }
  }

  /** What main returns is the exit status. */
  return(value) {
    this.emit(`  ret ${this.result} ${this.result === "i32" ? this.value(`call i32 @llvm.fptosi.sat.i32.f64(double ${value})`) : value}`);
  }

  /** Reads a condition and starts the block that runs if it holds. Returns the other block's label. */
  branch() {
    const [yes, no] = [this.label(), this.label()];
    this.emit(`  br i1 ${this.value(`fcmp une double ${this.expression()}, 0.0`)}, label %${yes}, label %${no}`);
    this.emit(`${yes}:`);
    return no;
  }

  /** Ends a block with a jump, and starts the next. */
  jump(target, next) {
    this.emit(`  br label %${target}`);
    this.emit(`${next}:`);
  }

  if() {
    const [otherwise, end] = [this.branch(), this.label()];
    this.block();
    this.jump(end, otherwise);
    if (this.accept("else")) this.block();
    this.jump(end, end);
  }

  while() {
    const test = this.label();
    this.jump(test, test);
    const end = this.branch();
    this.block();
    this.jump(test, end);
  }

  expression(level = 0) {
    if (level === levels.length) return this.operand();
    let left = this.expression(level + 1);
    while (levels[level].has(this.token.text)) {
      const instruction = levels[level].get(this.take());
      left = this.value(`${instruction} double ${left}, ${this.expression(level + 1)}`);
      if (level === 0) left = this.value(`uitofp i1 ${left} to double`);
    }
    return left;
  }

  operand() {
    if (/^\d/.test(this.token.text)) return constant(Number(this.take()));
    if (this.accept("-")) return this.value(`fneg double ${this.operand()}`);
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    const name = this.name();
    return this.token.text === "(" ? this.call(name) : this.value(`load double, ptr ${this.slot(name)}`);
  }

  call(name) {
    this.expect("(");
    const args = this.list(() => this.expression());
    const text = `declare double @${name}(${args.map(() => "double").join(", ")})`;
    if (!this.called.has(name)) this.called.set(name, { text, line: this.line });
    return this.value(`call double @${name}(${doubles(args)})`);
  }
}

/** Returns a module's text, and for each of its lines the line of source that it comes from. */
export function compile(source) {
  const lines = new Compiler(source).module();
  return { ir: lines.map(({ text }) => text).join("\n"), origins: lines.map(({ line }) => line) };
}
