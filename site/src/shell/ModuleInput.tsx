// The editor, under the source that its IR was compiled from.

import { signal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { Code } from "../editor/Code";
import { Editor } from "../editor/Editor";
import { markClass } from "../editor/extensions";
import { count } from "../format";
import { titleOf } from "../session/documents";
import { copy, downloadModule } from "../session/output";
import { isBlank, markedSource, marks, module, type SourceFile, textOf } from "../session/state";
import { Button } from "../ui/controls";
import { Splitter } from "../ui/Splitter";

const sourceShare = signal(56);

/** Shows the file that was last pointed into, and at first the one that comes first. */
function Source({ sources }: { sources: [SourceFile, ...SourceFile[]] }) {
  const marked = markedSource.value;
  const last = useRef<SourceFile>();
  last.current = marked ?? sources.find((source) => source === last.current) ?? sources[0];
  const { name, doc } = last.current;
  const line = marked && marks.value?.location?.line;
  const classOf = useMemo(() => markClass(line ? { main: line } : undefined), [marks.value, line]);
  return (
    <section class="pane source" aria-label="Source" style={{ "--share": `${sourceShare.value}%` }}>
      <div class="pane-title">
        <h2>
          {name} <small>source, read-only{sources.length > 1 && `; one of ${sources.length} files`}</small>
        </h2>
      </div>
      <Code label="Source" language="source" doc={doc} classOf={classOf} focusLine={line} />
    </section>
  );
}

export function ModuleInput({ hidden }: { hidden: boolean }) {
  const { doc, sources } = module.value;
  const [first, ...others] = sources;
  return (
    <div class="module-input" hidden={hidden}>
      {first && <Source sources={[first, ...others]} />}
      {first && <Splitter label="Height of the source" share={sourceShare} stacked />}
      <section key="editor" class="pane" aria-label="Editor">
        <div class="pane-title">
          <h2>
            {titleOf(module.value)} <small>LLVM IR, {count(doc.lines, "line")}: edit it, or paste your own</small>
          </h2>
          <Button
            icon="copy"
            kind="quiet"
            label="Copy the IR"
            disabled={isBlank(doc)}
            onClick={() => copy("the IR", textOf(doc))}
          />
          <Button icon="download" kind="quiet" label="Download the IR" disabled={isBlank(doc)} onClick={downloadModule} />
        </div>
        <Editor />
      </section>
    </div>
  );
}
