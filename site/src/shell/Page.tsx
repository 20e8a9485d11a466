import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { AllocsView } from "../allocs/AllocsView";
import { FramesView } from "../frames/FramesView";
import { LinkInputs } from "../link/LinkInputs";
import { LinkView } from "../link/LinkView";
import { RegionsView } from "../regions/RegionsView";
import { RunView } from "../run/RunView";
import { openFiles } from "../session/files";
import { settings } from "../session/settings";
import { Splitter } from "../ui/Splitter";
import { Workbench } from "../workbench/Workbench";
import { Header } from "./Header";
import { ModuleInput } from "./ModuleInput";
import { NoticeBar, StatusBar } from "./StatusBar";

const views = {
  frames: FramesView,
  workbench: Workbench,
  regions: RegionsView,
  allocs: AllocsView,
  link: LinkView,
  run: RunView,
};

const inputShare = signal(34);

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
  return isOver ? <div class="drop-zone">Drop a .ll or .bc file with its source, or objects and archives</div> : null;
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
