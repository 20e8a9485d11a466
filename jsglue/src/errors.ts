import type { Diagnostic } from "./results.js";

function describe(d: Diagnostic): string {
  const place = [d.file, d.line, d.column].filter(Boolean).join(":");
  const head = `${place ? `${place}: ` : ""}${d.severity}: ${d.function ? `in function @${d.function}: ` : ""}${d.message}`;
  // Control characters of the input must not drive a terminal.
  return (d.excerpt ? `${head}\n${d.excerpt}` : head).replace(/[^\P{Cc}\t\n]/gu, "?");
}

/** Bad input, or a job that was too large. The position is that of the first error; a line of 0 is unknown. */
export class TenonError extends Error {
  override readonly name = "TenonError";
  readonly file: string;
  readonly line: number;
  readonly column: number;

  constructor(
    readonly diagnostics: Diagnostic[],
    options?: ErrorOptions,
  ) {
    super(diagnostics.map(describe).join("\n"), options);
    const first = diagnostics.find((d) => d.severity === "error");
    this.file = first?.file ?? "";
    this.line = first?.line ?? 0;
    this.column = first?.column ?? 0;
  }
}

/** An error about a whole input. */
export function failure(file: string, message: string, options?: ErrorOptions): TenonError {
  return new TenonError([{ file, line: 0, column: 0, severity: "error", message }], options);
}
