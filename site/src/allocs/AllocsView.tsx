import { useMemo, useState } from "preact/hooks";
import type { Alloc, AllocReport, AllocStep } from "tenon/worker";
import { demangle } from "../demangle";
import { Highlighted } from "../editor/Code";
import { count, number, place } from "../format";
import { brief, briefReason } from "../names";
import { showView } from "../session/examples";
import { applySettings, settings } from "../session/settings";
import { marks } from "../session/state";
import { Button, CopyCommand, Search, Segments, Sentence } from "../ui/controls";
import { explainCommand, optimizer, OptimizeToggle, OptimizeWayOut, toExplain } from "../ui/optimize";
import { Empty, Result } from "../ui/Result";
import { type Column, Table, Tail } from "../ui/Table";
import { type Input, useModuleJob, useProblems } from "../ui/useJob";
import type { Job } from "../work";

type Entry = Alloc & { within: string; object: string; status: keyof typeof statuses };

interface Explained {
  entries: Entry[];
  julia: AllocReport["julia"];
  isOptimized: boolean;
}

const statuses = {
  removed: "Removed",
  split: "Split into values",
  stack: "Moved to the stack",
  sunk: "Sunk to its escape",
  heap: "Stays on the heap",
  unknown: "May allocate",
};

/** Julia's names cannot be demangled, but its debug info has the method's own. */
const juliaName = (alloc: Alloc) => (alloc.function.startsWith("julia_") ? alloc.inlining[0]?.function : undefined);

const explain =
  (input: Input, optimize: boolean): Job<Explained> =>
  async (tenon) => {
    const { text, name } = input;
    const asGiven = await tenon.explainAllocs(text, { name });
    // Julia has an optimiser of its own, and after Tenon's the report would describe code that nobody runs.
    const isOptimized = optimize && !asGiven.julia;
    const { allocs, calls, julia } = isOptimized
      ? await tenon.explainAllocs(await toExplain(tenon, input, true), { name })
      : asGiven;
    // As in the command's report, unknown calls on paths that throw are left out.
    const all = [...allocs, ...calls.filter((call) => call.verdict || !call.throwing)].sort((a, b) => a.line - b.line);
    const names = await demangle(
      tenon,
      all.flatMap((alloc) => [alloc.function, alloc.callee]),
    );
    const entries = all.map((alloc, i): Entry => ({
      ...alloc,
      within: juliaName(alloc) ?? names[2 * i] ?? alloc.function,
      object: alloc.type || names[2 * i + 1] || "indirect call",
      status: alloc.verdict || "unknown",
    }));
    return { entries, julia, isOptimized };
  };

const Verdict = ({ entry: { status, decidedBy } }: { entry: Entry }) => (
  <span class={`verdict ${status}`}>{decidedBy === "julia" && status === "heap" ? "Allocates" : statuses[status]}</span>
);

const columns: Column<Entry>[] = [
  {
    title: "Verdict",
    width: "164px",
    value: (entry) => Object.keys(statuses).indexOf(entry.status),
    show: (entry) => <Verdict entry={entry} />,
  },
  { title: "Object", width: "minmax(120px, 1.2fr)", value: (entry) => entry.object, style: "mono" },
  {
    title: "Bytes",
    width: "64px",
    value: (entry) => entry.bytes,
    show: (entry) => (entry.bytes < 0 ? "?" : number(entry.bytes)),
    style: "number",
  },
  { title: "Where", width: "minmax(120px, 1fr)", value: (entry) => entry.line, show: (entry) => <Tail text={place(entry)} /> },
  { title: "Function", width: "minmax(130px, 1.4fr)", value: (entry) => brief(entry.within), style: "mono" },
  { title: "Why", width: "minmax(200px, 2.4fr)", value: (entry) => briefReason(entry.reason), style: "muted" },
];

function point(entry: Entry, { line, location }: Pick<AllocStep, "line" | "location">): void {
  marks.value = { main: line, others: entry.path.map((step) => step.line), location };
}

function Trace({ entry }: { entry: Entry }) {
  const escapes = entry.status === "heap" || entry.status === "sunk";
  const steps = entry.path.length > 0 ? entry.path : [{ ...entry, note: "called" }];
  return (
    <section class="trace" aria-label="Path">
      <h2>
        <code>{entry.object}</code> <Verdict entry={entry} /> {entry.throwing && <small>only on the way to an exception</small>}
      </h2>
      <p aria-live="polite">
        <Sentence text={entry.reason} />
      </p>
      <ol class={escapes && steps.length > 1 ? "escapes" : ""}>
        {steps.map((step) => (
          <li>
            <button type="button" onClick={() => point(entry, step)}>
              <b>{briefReason(step.note)}</b>{" "}
              <small>
                {[
                  place(step),
                  ...step.inlining.slice(1).map((frame) => `${brief(frame.function)} (${place({ location: frame })})`),
                ].join(" → ")}
              </small>
              <code class="instruction">
                <Highlighted line={step.instruction} />
              </code>
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

/** Says whose verdicts these are. What Julia allocates and what Tenon's pass would remove must not be confused. */
function JuliaNote({ entries, julia }: Omit<Explained, "isOptimized">) {
  if (julia === "unoptimised") {
    return (
      <p class="remark banner">
        This is Julia’s IR before its optimiser ran. The verdicts are those of Tenon’s alloc-opt, not what Julia allocates; for
        that, leave out <code>optimize=false</code>.
      </p>
    );
  }
  const certain = entries.filter((entry) => entry.status === "heap" && !entry.throwing).length;
  const calls = entries.filter((entry) => entry.status === "unknown").length;
  return (
    <p class="muted banner">
      Julia allocates {certain > 0 ? `at ${count(certain, "place")}` : "nothing"} in this code itself, unless it throws.
      {calls > 0 && (
        <>
          {" "}
          {count(calls, "call")} may allocate{certain > 0 && " more"}: <code>@explain_allocs</code>, in the Julia package Tenon,
          follows calls.
        </>
      )}
    </p>
  );
}

function Allocations({ entries, julia, isOptimized }: Explained) {
  const [filter, setFilter] = useState("all");
  const [query, setQuery] = useState("");
  const [at, setAt] = useState<number>();
  const groups = useMemo(() => {
    const where = (...wanted: Entry["status"][]) => entries.filter((entry) => wanted.includes(entry.status));
    return {
      all: entries,
      removable: where("removed", "split", "stack", "sunk"),
      staying: where("heap"),
      unknown: where("unknown"),
    };
  }, [entries]);
  const rows = useMemo(
    () =>
      groups[filter as keyof typeof groups].filter((entry) =>
        `${entry.within} ${entry.object} ${place(entry)}`.toLowerCase().includes(query.toLowerCase()),
      ),
    [groups, filter, query],
  );
  if (entries.length === 0)
    return (
      <Empty title={`No allocations ${isOptimized ? "after -O1" : "in this module"}`} advice={isOptimized && <OptimizeToggle />}>
        {julia
          ? "Nothing in it allocates, and it calls nothing that might."
          : "Tenon looks for Julia’s allocations, and for calls of malloc, operator new and their like."}
      </Empty>
    );

  // At first, choose an allocation that stays on the heap, since that is what a user can act on.
  const chosen =
    rows.find((entry) => entry === entries[at ?? -1]) ??
    rows.find((entry) => entry.status === "heap" && !entry.throwing) ??
    rows[0];
  const choose = (entry: Entry) => {
    setAt(entries.indexOf(entry));
    point(entry, entry);
  };
  const showRewrite = () => {
    const passes = [...(isOptimized ? [optimizer] : []), ...new Set(groups.removable.map((entry) => entry.decidedBy))].join();
    applySettings({ passes, step: 0, compared: "" });
    return showView("workbench");
  };
  const titles = { all: "All", removable: "Tenon would remove", staying: "On the heap", unknown: "Unknown" };
  const filters = (Object.keys(titles) as (keyof typeof titles)[]).filter((name) => groups[name].length > 0 || name === filter);
  return (
    <>
      <div class="toolbar">
        <Segments
          label="Verdicts"
          options={filters.map((name) => [
            name,
            <>
              {titles[name]} <small>{number(groups[name].length)}</small>
            </>,
          ])}
          value={filter}
          onChange={setFilter}
        />
        <Search label="Search" value={query} onInput={setQuery} />
        <span class="grow" />
        {!julia && <OptimizeToggle />}
        <Button disabled={groups.removable.length === 0} onClick={showRewrite}>
          Show the rewrite
        </Button>
        <CopyCommand of={() => explainCommand(isOptimized, "allocs")} />
      </div>
      {julia && <JuliaNote entries={entries} julia={julia} />}
      <Table
        label="Allocations"
        columns={columns}
        rows={rows}
        chosen={chosen}
        onChoose={choose}
        search={`${filter} ${query}`}
        empty={`None of the ${count(entries.length, "allocation")} matches.`}
      />
      {chosen && <Trace entry={chosen} />}
    </>
  );
}

export function AllocsView() {
  const optimize = settings.optimize.value;
  const explained = useModuleJob("Tracing allocations", (input) => explain(input, optimize), [optimize]);
  useProblems(explained);
  return (
    <Result of={explained} wayOut={<OptimizeWayOut />}>
      {(value) => <Allocations {...value} />}
    </Result>
  );
}
