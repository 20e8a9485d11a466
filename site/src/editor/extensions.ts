// What the editor and the read-only panes share.

import { search, searchKeymap } from "@codemirror/search";
import { type Extension, Facet, type Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Marks } from "../session/state";
import { type Language, tokenize } from "./syntax";

/** Gives a line, by its number, a class or none. */
export type LineClass = (line: number) => string | undefined;

export const lineClass = Facet.define<LineClass>();

function decorate(view: EditorView, language: Language): DecorationSet {
  const { doc } = view.state;
  const found: Range<Decoration>[] = [];
  for (let n = doc.lineAt(view.viewport.from).number, last = doc.lineAt(view.viewport.to).number; n <= last; n++) {
    const line = doc.line(n);
    for (const classOf of view.state.facet(lineClass)) {
      const name = classOf(n);
      if (name) found.push(Decoration.line({ class: name }).range(line.from));
    }
    for (const { from, to, kind } of tokenize(line.text, language)) {
      found.push(Decoration.mark({ class: kind }).range(line.from + from, line.from + to));
    }
  }
  return Decoration.set(found, true);
}

export function common(language: Language, label: string): Extension {
  const highlighter = ViewPlugin.define(
    (view) => ({
      decorations: decorate(view, language),
      update(update: ViewUpdate) {
        if (update.viewportChanged || update.transactions.length > 0) this.decorations = decorate(update.view, language);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
  return [
    highlighter,
    search({ top: true }),
    keymap.of(searchKeymap),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

export function markClass(marks?: Marks): LineClass {
  const others = new Set(marks?.others);
  return (line) => (line === marks?.main ? "line-main" : others.has(line) ? "line-other" : undefined);
}

/** Scrolls a pane to a line that is out of sight, and leaves the page around it where it is. */
export function reveal(view: EditorView, line: number): void {
  if (line < 1 || line > view.state.doc.lines) return;
  view.requestMeasure({
    read: () => view.lineBlockAt(view.state.doc.line(Math.min(line, view.state.doc.lines)).from),
    write: ({ top, bottom }) => {
      const pane = view.scrollDOM;
      if (top < pane.scrollTop || bottom > pane.scrollTop + pane.clientHeight - 24) pane.scrollTo(0, top - pane.clientHeight / 3);
    },
  });
}
