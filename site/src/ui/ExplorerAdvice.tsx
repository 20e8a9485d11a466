// What to do about IR that has been cut short, that Compiler Explorer has filtered, or that clang has already split.

import { useMemo } from "preact/hooks";
import { module, textOf } from "../session/state";
import { Snippet } from "./controls";

const flags = "-std=c++20 -O2 -emit-llvm -Xclang -disable-llvm-passes -fno-discard-value-names";

type Trouble = "cut" | "incomplete" | "filtered" | "split";

const headings: Record<Trouble, string> = {
  cut: "Compiler Explorer cut this output short",
  incomplete: "This IR seems to be cut short",
  filtered: "This IR looks filtered",
  split: "The coroutines in this IR are already split",
};

/** Guesses what happened to a text. Hand-written IR has no target either, but it has none of clang's marks. */
function troubleOf(text: string, isFile: boolean): Trouble | undefined {
  if (text.includes("[truncated; too many lines]")) return "cut";
  if (/^define .*\.(resume|destroy)\)?\]?"?\(/m.test(text) && !text.includes("presplitcoroutine")) return "split";
  const isUnclosed = text.lastIndexOf("\ndefine ") > text.lastIndexOf("}");
  const hasTarget = text.includes("target triple");
  // Attribute groups come after all functions, and Compiler Explorer takes the target out before it takes them.
  const lacksAttributes = /\) [^\n]*#\d/.test(text) && !/^attributes #/m.test(text);
  if (hasTarget && (isUnclosed || (isFile && lacksAttributes))) return "incomplete";
  const isFromClang = /^define .*\b(dso_local|noundef|linkonce_odr)\b/m.test(text);
  const isDemangled = /^define [^@\n]*@[\w:<> ,]+\([^%\n]*\)( const)?\(/m.test(text);
  return isFromClang && (!hasTarget || lacksAttributes || isDemangled) ? "filtered" : undefined;
}

// The site shows far less than this.
const longestPaste = 2 ** 22;

export function ExplorerSteps() {
  return (
    <ol class="steps">
      <li>
        Choose a clang, and give it these flags: <Snippet text={flags} what="the flags" />
      </li>
      <li>
        Under <b>Filter</b>, untick everything. Under <b>Output</b>, untick <b>Demangle identifiers</b>.
      </li>
      <li>
        Copy all of the output into the editor. If it ends in “truncated”, add <code>-g0</code> to the flags.
      </li>
    </ol>
  );
}

/** Shows the way out if the editor's text has one of the troubles. Only IR that `failed` is blamed on filters. */
export function ExplorerAdvice({ failed }: { failed?: boolean }) {
  const { doc, file } = module.value;
  const trouble = useMemo(() => (doc.length < longestPaste ? troubleOf(textOf(doc), file !== undefined) : undefined), [doc]);
  if (!trouble || (trouble === "filtered" && !failed && !textOf(doc).includes("@llvm.coro."))) return null;
  return (
    <section class="advice">
      <h3>{headings[trouble]}</h3>
      {trouble === "incomplete" ? (
        <p>It ends before the module does. Check that the compiler finished, and that all of its output was saved or copied.</p>
      ) : (
        <>
          <p>To get a whole module from Compiler Explorer:</p>
          <ExplorerSteps />
        </>
      )}
    </section>
  );
}
