// Turns a comparison into the lines of one pane, or of two that stand side by side.

import { Text } from "@codemirror/state";
import type { TenonWorker } from "tenon/worker";
import { demangle } from "../demangle";
import { count } from "../format";
import { brief } from "../names";
import type { Settings } from "../session/settings";
import type { Job, Pause } from "../work";
import { align } from "./align";
import { withoutDebugInfo } from "./outline";
import type { Change } from "./pipeline";

export type LineKind = "same" | "added" | "removed" | "filler" | "title";

export interface Listing {
  doc: Text;
  /** By line, from 0. It is empty for a whole module. */
  kinds: LineKind[];
}

export type ListingOptions = Pick<Settings, "display" | "hideDebug" | "demangle">;

class Lines {
  readonly texts: string[] = [];
  readonly kinds: LineKind[] = [];

  add(kind: LineKind, texts: string[], atLeast = 0): void {
    for (let i = 0; i < Math.max(texts.length, atLeast); i++) {
      this.texts.push(texts[i] ?? "");
      this.kinds.push(i < texts.length ? kind : "filler");
    }
  }
}

const mangledName = /@(?:(_[ZR][\w.$]+)|"(_[ZR][^"\\]+)")/g;
const pieceLength = 2 ** 17;

const namesIn = (text: string) => Array.from(text.matchAll(mangledName), (match) => match[1] ?? match[2] ?? "");

/** Splits a text into lines as the options want them, a piece at a time. */
function splitter(tenon: TenonWorker, pause: Pause, options: ListingOptions): (text: string) => Promise<string[]> {
  const withSourceNames = async (text: string) => {
    const spelled = await demangle(tenon, namesIn(text));
    let n = 0;
    return text.replace(mangledName, () => `@"${spelled[n++] ?? ""}"`);
  };
  return async (text) => {
    const lines: string[] = [];
    for (let from = 0, to: number; from < text.length; from = to + 1) {
      await pause();
      to = text.indexOf("\n", from + pieceLength);
      if (to < 0) to = text.length;
      const piece = (options.demangle ? await withSourceNames(text.slice(from, to)) : text.slice(from, to)).split("\n");
      for (const line of options.hideDebug ? withoutDebugInfo(piece) : piece) lines.push(line);
    }
    return lines;
  };
}

const finish = (texts: string[], kinds: LineKind[] = []): Listing => ({ doc: Text.of(texts.length > 0 ? texts : [""]), kinds });

export const listModule =
  (text: string, options: ListingOptions): Job<Listing[]> =>
  async (tenon, pause) => [finish(await splitter(tenon, pause, options)(text))];

// Nobody scrolls through more, and comparing all of a large module would take seconds.
const enoughLines = 10_000;

export const listChanges =
  (changes: Change[], options: ListingOptions): Job<Listing[]> =>
  async (tenon, pause) => {
    const split = splitter(tenon, pause, options);
    // One question for the first functions saves a trip to the worker for each.
    if (options.demangle)
      await demangle(
        tenon,
        changes.slice(0, 100).flatMap((change) => namesIn(change.after.slice(0, pieceLength))),
      );
    const right = new Lines();
    const left = options.display === "split" ? new Lines() : undefined;
    const panes = left ? [left, right] : [right];
    for (const [i, change] of changes.entries()) {
      if (right.texts.length > enoughLines) {
        for (const pane of panes)
          pane.add("title", ["", `; and ${count(changes.length - i, "more function")}: choose one by its name`]);
        break;
      }
      for (const pane of panes) {
        if (pane.texts.length > 0) pane.add("same", [""]);
        const name = (options.demangle ? brief(change.demangled) : change.function).replace(/\s/g, " ");
        pane.add("title", [pane !== left ? `; ${name}: ${change.status}` : change.status === "new" ? "" : `; ${name}: before`]);
      }
      const after = await split(change.after);
      if (options.display === "result") {
        right.add("same", after);
        continue;
      }
      const before = change.status === "unchanged" ? after : await split(change.before);
      for (const { removed, added, same } of await align(before, after, pause)) {
        const height = left ? Math.max(removed.length, added.length) : 0;
        (left ?? right).add("removed", removed, height);
        right.add("added", added, height);
        if (!same) continue;
        left?.add("same", [same.before]);
        right.add("same", [same.after]);
      }
    }
    return panes.map((pane) => finish(pane.texts, pane.kinds));
  };
