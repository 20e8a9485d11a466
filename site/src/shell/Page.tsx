import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { AllocsView } from "../allocs/AllocsView";
import { Code } from "../editor/Code";
import { Editor } from "../editor/Editor";
import { markClass } from "../editor/extensions";
import { count } from "../format";
import { FramesView } from "../frames/FramesView";
import { LinkInputs } from "../link/LinkInputs";
import { LinkView } from "../link/LinkView";
import { RegionsView } from "../regions/RegionsView";
import { openFiles } from "../session/files";
import { settings } from "../session/settings";
import { docOf, module, type SourceFile, sourceMarks } from "../session/state";
import { Splitter } from "../ui/Splitter";
import { Workbench } from "../workbench/Workbench";
import { Header } from "./Header";
import { NoticeBar, StatusBar } from "./StatusBar";

const views = { frames: FramesView, workbench: Workbench, regions: RegionsView, allocs: AllocsView, link: LinkView };

const inputShare = signal(34);
const sourceShare = signal(56);

function Source({ source }: { source: SourceFile }) {
  const doc = useMemo(() => docOf(source.text.trimEnd()), [source]);
  const marks = sourceMarks.value;
  const classOf = useMemo(() => markClass(marks), [marks]);
  return (
    <section class="pane source" aria-label="Source" style={{ "--share": `${sourceShare.value}%` }}>
      <h2 class="pane-title">
        {source.name} <small>source, read-only</small>
      </h2>
      <Code label="Source" language="source" doc={doc} classOf={classOf} focusLine={marks?.main} />
    </section>
  );
}

function ModuleInput({ hidden }: { hidden: boolean }) {
  const { name, doc, source } = module.value;
  return (
    <div class="module-input" hidden={hidden}>
      {source && <Source source={source} />}
      {source && <Splitter label="Height of the source" share={sourceShare} stacked />}
      <section key="editor" class="pane" aria-label="Editor">
        <h2 class="pane-title">
          {name} <small>LLVM IR, {count(doc.lines, "line")}: edit it, or paste your own</small>
        </h2>
        <Editor />
      </section>
    </div>
  );
}

function DropZone() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      addEventListener(
        type,
        (event) => event.dataTransfer?.types.includes("Files") && (event.preventDefault(), handle(event)),
        listening,
      );
    on("dragover", () => setOver(true));
    on("dragleave", (event) => event.relatedTarget ?? setOver(false));
    on("drop", (event) => {
      setOver(false);
      if (event.dataTransfer?.files.length) void openFiles([...event.dataTransfer.files]);
    });
    return () => listening.abort();
  }, []);
  return isOver ? <div class="drop-zone">Drop a .ll or .bc file, or objects and archives</div> : null;
}

export function Page() {
  const view = settings.view.value;
  const View = views[view];
  return (
    <>
      <Header />
      <main data-view={view} style={{ "--share": `${inputShare.value}%` }}>
        <div class="input">
          {/* The editor stays while it is hidden, and so does its history. */}
          <ModuleInput hidden={view === "link"} />
          {view === "link" && <LinkInputs />}
        </div>
        <Splitter label="Width of the input" share={inputShare} />
        <section class="view" aria-label="Result">
          <View />
        </section>
      </main>
      <StatusBar />
      <NoticeBar />
      <DropZone />
    </>
  );
}
