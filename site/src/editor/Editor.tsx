import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic as Lint, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Text } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { batch, effect, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic } from "tenon/worker";
import { mebibytes } from "../format";
import { beginOpening, titleOf } from "../session/documents";
import { applySettings, noChoices } from "../session/settings";
import {
  complain,
  inform,
  isOwn,
  marks,
  maxModuleSize,
  type Module,
  module,
  newModule,
  notice,
  problems,
  textOf,
  uniqueName,
} from "../session/state";
import { common, lineClass, markClass, reveal } from "./extensions";

/** Set this to put the cursor at a diagnostic. */
export const cursorRequest = signal<{ at: Diagnostic }>();

function lintOf(doc: Text, { line, column, severity, message }: Diagnostic): Lint {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  // Columns count bytes.
  const before = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, Math.max(0, column - 1))).length;
  const word = /^[^\s,()]*/.exec(text.slice(before))?.[0] ?? "";
  return {
    from: from + before,
    to: word ? from + before + word.length : to,
    message,
    severity: severity === "error" ? "error" : "warning",
  };
}

// Every key saves all edits since the text was opened, so one this large starts a document of its own.
const largestEdit = 2 ** 20;

/** The module that a paste or a deletion last replaced whole, which undoing that brings back. */
let replaced: Module | undefined;

function onEdit({ docChanged, changes, startState, state: { doc } }: ViewUpdate): void {
  if (!docChanged) return;
  let [removed, inserted] = [0, 0];
  changes.iterChangedRanges((from, to, start, end) => ([removed, inserted] = [removed + to - from, inserted + end - start]));
  const old = module.peek();
  batch(() => {
    marks.value = undefined;
    if (notice.value?.action) notice.value = undefined;
    // Text that replaces everything has nothing to do with the old source, name and choices.
    if (removed === startState.doc.length && removed + inserted > 2) {
      beginOpening();
      module.value = replaced?.doc.eq(doc) ? replaced : newModule({ doc, earlier: isOwn(old) ? old.id : old.earlier });
      replaced = old;
      applySettings(noChoices);
      if (isOwn(old)) inform(`Your work on ${titleOf(old)} is under Recent.`);
    } else if (inserted > largestEdit) {
      module.value = newModule({ doc, name: old.name, sources: old.sources, earlier: old.earlier });
    } else {
      const edits: Module["edits"] = {
        base: old.edits?.base ?? old.doc,
        changes: old.edits?.changes.compose(changes) ?? changes,
      };
      module.value = { ...old, id: old.id || uniqueName(), example: undefined, doc, edits };
    }
  });
}

const sizeLimit = EditorState.changeFilter.of((transaction) => {
  const fits = transaction.changes.newLength <= maxModuleSize;
  if (!fits) complain(`The editor takes at most ${mebibytes(maxModuleSize)}. The tenon command takes more.`);
  return fits;
});

const marked = new Compartment();
const faulty = new Compartment();

const stateOf = (doc: Text) =>
  EditorState.create({
    doc,
    extensions: [
      common("ir", "LLVM IR"),
      lineNumbers(),
      history(),
      drawSelection(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder("Paste LLVM IR here, or drop a .ll or .bc file."),
      marked.of([]),
      faulty.of([]),
      sizeLimit,
      EditorView.updateListener.of(onEdit),
      // The page opens a dropped file; the editor would paste it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ],
  });

/** Keeps a view in step with the session, until the returned functions are called. */
function follow(view: EditorView): (() => void)[] {
  return [
    module.subscribe(({ doc, example }) => {
      if (doc.eq(view.state.doc)) return;
      replaced = undefined;
      view.setState(stateOf(doc));
      view.scrollDOM.scrollTo(0, 0);
      // An example opens at its code, and not at its preamble.
      if (example) reveal(view, doc.lineAt(textOf(doc).indexOf("\ndefine ") + 1).number);
    }),
    marks.subscribe((shown) => {
      view.dispatch({ effects: marked.reconfigure(lineClass.of(markClass(shown))) });
      if (shown) reveal(view, shown.main);
    }),
    problems.subscribe((all) => {
      const placed = all.filter((problem) => problem.line > 0);
      const lines = new Set(placed.filter((problem) => problem.severity === "error").map((problem) => problem.line));
      view.dispatch(
        setDiagnostics(
          view.state,
          placed.map((problem) => lintOf(view.state.doc, problem)),
        ),
        {
          effects: faulty.reconfigure(lineClass.of((line) => (lines.has(line) ? "line-error" : undefined))),
        },
      );
    }),
    effect(() => {
      if (!cursorRequest.value) return;
      view.dispatch({ selection: { anchor: lintOf(view.state.doc, cursorRequest.value.at).from }, scrollIntoView: true });
      view.focus();
    }),
  ];
}

/** The editor of the session's module. */
export function Editor() {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current as HTMLElement });
    const stops = follow(view);
    return () => {
      for (const stop of stops) stop();
      view.destroy();
    };
  }, []);
  return <div class="code editor" ref={parent} />;
}
