import { standardKeymap } from "@codemirror/commands";
import { Compartment, EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { common, type LineClass, lineClass, reveal } from "./extensions";
import { type Language, tokenize } from "./syntax";

interface Props {
  label: string;
  doc: Text;
  language?: Language;
  classOf?: LineClass;
  /** What stands in the margin of a line. The default is its number. */
  margin?: (line: number) => string;
  /** A line to scroll to. */
  focusLine?: number;
}

/** A read-only pane of code, of any length. It stays where it is scrolled to when its text changes. */
export function Code({ label, doc, language = "ir", classOf, margin, focusLine }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const pane = useRef<{ view: EditorView; lines: Compartment }>(null);
  useLayoutEffect(() => {
    const lines = new Compartment();
    const extensions = [common(language, label), keymap.of(standardKeymap), EditorState.readOnly.of(true), lines.of([])];
    const view = new EditorView({ extensions, parent: parent.current as HTMLElement });
    pane.current = { view, lines };
    return () => view.destroy();
  }, [label, language]);
  useLayoutEffect(() => {
    if (!pane.current) return;
    const { view, lines } = pane.current;
    const { scrollLeft, scrollTop } = view.scrollDOM;
    const isNew = !doc.eq(view.state.doc);
    view.dispatch({
      changes: isNew ? { from: 0, to: view.state.doc.length, insert: doc } : undefined,
      effects: lines.reconfigure([classOf ? lineClass.of(classOf) : [], lineNumbers(margin && { formatNumber: margin })]),
    });
    if (isNew) view.scrollDOM.scrollTo(scrollLeft, scrollTop);
    if (focusLine) reveal(view, focusLine);
  }, [label, language, doc, classOf, margin, focusLine]);
  return <div class="code" ref={parent} />;
}

/** One line of IR, in colour, as HTML or as SVG. */
export function Highlighted({ line, as: Tag = "span" }: { line: string; as?: "span" | "tspan" }) {
  let at = 0;
  const pieces = tokenize(line, "ir").flatMap(({ from, to, kind }) => [
    line.slice(at, from),
    <Tag class={kind}>{line.slice(from, (at = to))}</Tag>,
  ]);
  return (
    <>
      {pieces}
      {line.slice(at)}
    </>
  );
}
