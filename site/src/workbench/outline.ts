// Finds the functions in a module's text, and strips debug info from lines.

import { globalName, unquote } from "../editor/syntax";

/** Returns the text of each function that is defined, by its name. */
export function definitionsOf(text: string): Map<string, string> {
  const found = new Map<string, string>();
  // The end is a brace that stands alone, or else whatever is defined next.
  const edges = /^[ \t]*(?:(define)\s|\}[ \t]*(?:;.*)?$|declare\s)/gm;
  let start: number | undefined;
  const finish = (end: number) => {
    const body = text.slice(start, end);
    found.set(unquote(globalName.exec(body)?.[1] ?? ""), body.trimEnd());
    start = undefined;
  };
  for (const { index, 0: edge, 1: define } of text.matchAll(edges)) {
    if (start !== undefined) finish(edge.includes("}") ? index + edge.length : index);
    if (define) start = index;
  }
  if (start !== undefined) finish(text.length);
  return found;
}

// A string is matched first, so that nothing inside one is taken for something else.
const debugAttachment = /("[^"]*")|,? !(?:dbg|DIAssignID|heapallocsite) !\d+/g;
const debugLine = /^\s*(?:#dbg_|(?:tail )?call void @llvm\.dbg\.|!\d+ = (?:distinct )?!DI|!llvm\.dbg\.)/;

export const withoutDebugInfo = (lines: string[]) =>
  lines.filter((line) => !debugLine.test(line)).map((line) => (line.includes(" !") ? line.replace(debugAttachment, "$1") : line));

/** What a line is compared by: no comment, no spacing, and no numbers of metadata or attribute groups. */
export const comparable = (line: string) => line.replace(/("[^"]*")|;.*|([!#])\d+|\s+/g, "$1$2");
