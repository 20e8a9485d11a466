import { useEffect, useState } from "preact/hooks";
import { settings, type View } from "../session/settings";
import { notice } from "../session/state";
import { Button, Segments, Snippet } from "../ui/controls";
import { ExplorerSteps } from "../ui/ExplorerAdvice";
import { running } from "../work";

const julia = "code_llvm(f, types; raw=true, dump_module=true)";
const unoptimisedJulia = "code_llvm(f, types; raw=true, dump_module=true, optimize=false)";
const rustc = "rustc --crate-type=lib -O -C debuginfo=line-tables-only --emit=llvm-ir file.rs";
const clang = "clang -O1 -g -fno-discard-value-names -S -emit-llvm file.c";

/** How each compiler makes a view's input. */
const recipes: Record<View, Record<string, string>> = {
  frames: { clang: "clang++ -std=c++20 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm file.cpp" },
  workbench: { clang: "clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm file.c", rustc, Julia: unoptimisedJulia },
  regions: { clang, rustc, Julia: julia },
  allocs: { Julia: julia, "Julia, for alloc-opt": unoptimisedJulia, clang },
  link: { clang: "clang -O2 -ffreestanding -c file.c", rustc: "rustc --crate-type=lib -O --emit=obj file.rs" },
  run: { clang: "clang --target=wasm32-wasi -O1 -S -emit-llvm file.c" },
};

function Recipe({ view }: { view: View }) {
  const compilers = Object.keys(recipes[view]);
  const [compiler, setCompiler] = useState(compilers[0] ?? "");
  return (
    <div class="recipe">
      <span>Bring your own:</span>
      {compilers.length > 1 && (
        <Segments label="Compiler" options={compilers.map((name) => [name, name])} value={compiler} onChange={setCompiler} />
      )}
      <Snippet text={recipes[view][compiler] ?? ""} what="the compiler's command" />
      {view !== "link" && view !== "run" && (
        <>
          <button type="button" class="link" popovertarget="explorer">
            From Compiler Explorer
          </button>
          <section id="explorer" class="advice" popover="auto">
            <h2>Pasting from Compiler Explorer</h2>
            <ExplorerSteps />
          </section>
        </>
      )}
    </div>
  );
}

// A job that ends sooner than this would only make the bar flicker.
const quietMs = 150;

function Progress() {
  const job = running.value;
  const [now, setNow] = useState(0);
  useEffect(() => {
    const timer = job && setInterval(() => setNow(performance.now()), 100);
    return () => clearInterval(timer);
  }, [job]);
  if (job && now - job.since > quietMs) {
    return (
      <div class="progress">
        <span class="meter" role="progressbar" aria-label={job.label} />
        {job.label}… {((now - job.since) / 1000).toFixed(1)} s<Button onClick={() => job.cancel()}>Cancel</Button>
      </div>
    );
  }
  return <div class="progress muted">Runs in this tab. Nothing is uploaded.</div>;
}

export function StatusBar() {
  return (
    <footer>
      <Recipe key={settings.view.value} view={settings.view.value} />
      <Progress />
    </footer>
  );
}

const briefMs = 3000;

export function NoticeBar() {
  const shown = notice.value;
  const dismiss = () => (notice.value = undefined);
  useEffect(() => {
    const timer = shown?.kind === "info" && !shown.action && !shown.copy ? setTimeout(dismiss, briefMs) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div class={`notice ${shown.kind}`}>
          <p>{shown.text}</p>
          {shown.copy && (
            <input readOnly aria-label="Text to copy" value={shown.copy} onFocus={(event) => event.currentTarget.select()} />
          )}
          {shown.action && <Button onClick={shown.action.run}>{shown.action.label}</Button>}
          <Button icon="close" kind="quiet" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
