import { useCallback, useMemo } from "preact/hooks";
import { Code } from "../editor/Code";
import { command, count, fileArgument, stem } from "../format";
import { brief } from "../names";
import { download, moduleCommand, reporting } from "../session/output";
import { settings } from "../session/settings";
import { module, textOf } from "../session/state";
import { Button, CopyCommand, Segments, Toggle } from "../ui/controls";
import { type Choice, Picker } from "../ui/Picker";
import { Result } from "../ui/Result";
import { useJob, useModuleJob, useProblems } from "../ui/useJob";
import { run } from "../work";
import { type LineKind, listChanges, type Listing, listModule } from "./listing";
import { PassInput } from "./PassInput";
import { type Change, compare, type Comparison } from "./pipeline";
import { Statistics } from "./Statistics";

// No function has this name, since a name cannot hold a null.
const wholeModule = "\0module";

const signs: Partial<Record<LineKind, string>> = { added: "+", removed: "−" };

function Pane({ label, listing: { doc, kinds } }: { label: string; listing: Listing }) {
  const classOf = useCallback((line: number) => kinds[line - 1] && `line-${kinds[line - 1]}`, [kinds]);
  const margin = useCallback((line: number) => signs[kinds[line - 1] ?? "same"] ?? "\u00a0", [kinds]);
  return <Code label={label} doc={doc} classOf={classOf} margin={kinds.length > 0 ? margin : undefined} />;
}

/** Keeps the panes inside an element scrolled alike. */
function scrollTogether({ currentTarget, target }: Event): void {
  const { scrollLeft, scrollTop } = target as Element;
  for (const pane of (currentTarget as Element).querySelectorAll(".cm-scroller")) {
    // A pane that is at its edge must not drag the other back.
    const moved = (own: number, other: number, most: number) => Math.abs(own - other) >= 1 && !(own >= most - 1 && other > own);
    const from = target as Element;
    if (moved(scrollTop, pane.scrollTop, from.scrollHeight - from.clientHeight)) pane.scrollTop = scrollTop;
    if (moved(scrollLeft, pane.scrollLeft, from.scrollWidth - from.clientWidth)) pane.scrollLeft = scrollLeft;
  }
}

const choiceOf = ({ function: value, demangled, status }: Change): Choice => ({
  value,
  text: brief(demangled),
  detail: demangled,
  note: status,
});

function Changes({ comparison: { report, text, changes } }: { comparison: Comparison }) {
  const { compared, hideUnchanged, display, hideDebug, demangle, step } = settings;
  const changed = useMemo(() => changes.filter((change) => change.status !== "unchanged"), [changes]);
  const listed = hideUnchanged.value ? changed : changes;
  const one = changes.find((change) => change.function === compared.value);
  const isWhole = compared.value === wholeModule;
  const options = { display: display.value, hideDebug: hideDebug.value, demangle: demangle.value };
  const job = isWhole ? listModule(text, options) : listChanges(one ? [one] : listed, options);
  const listings = useJob(
    "Comparing",
    job,
    [listed, ...Object.values(options)],
    `${module.value.id} ${compared.value} ${step.value}`,
  );

  const choices = [
    { value: "", text: hideUnchanged.value ? "All changed functions" : "All functions", note: `${listed.length}` },
    { value: wholeModule, text: "The whole resulting module" },
    ...(one && !listed.includes(one) ? [choiceOf(one)] : []),
    ...useMemo(() => listed.map(choiceOf), [listed]),
  ];
  const stepName = ({ pass, changed: names }: (typeof report.steps)[number]) => (
    <>
      {pass} <small>{names.length}</small>
    </>
  );
  return (
    <>
      <div class="toolbar">
        {report.steps.length > 1 && (
          <Segments
            label="Pass"
            options={[
              [0, "All passes"],
              ...report.steps.map((each, i): [number, ReturnType<typeof stepName>] => [i + 1, stepName(each)]),
            ]}
            value={step.value <= report.steps.length ? step.value : 0}
            onChange={(n) => (step.value = n)}
          />
        )}
        <span class="muted grow">
          {changed.length} of {count(changes.length, "function")} changed
        </span>
        {!isWhole && (
          <Segments
            label="Display"
            options={[
              ["split", "Side by side"],
              ["diff", "Diff"],
              ["result", "Result"],
            ]}
            value={display.value}
            onChange={(next) => (display.value = next)}
          />
        )}
      </div>
      <div class="toolbar">
        <Picker
          label="Function"
          choices={choices}
          value={one || isWhole ? compared.value : ""}
          onChange={(name) => (compared.value = name)}
        />
        <span class="grow" />
        <Toggle value={hideUnchanged}>Hide unchanged</Toggle>
        <Toggle value={hideDebug}>Hide debug info</Toggle>
        <Toggle value={demangle}>Demangle</Toggle>
      </div>
      <Result of={listings}>
        {(panes) =>
          listed.length === 0 && !one && !isWhole ? (
            <div class="empty">
              <h2>Nothing changed</h2>
              <p>
                {report.steps.length > 0 ? "No function was changed." : "The module is valid."} Add a pass above, or look at the
                module as it is.
              </p>
              <Button onClick={() => (compared.value = wholeModule)}>Show the whole module</Button>
            </div>
          ) : (
            <div class="listings" onScrollCapture={scrollTogether}>
              {panes.map((listing, i) => (
                <Pane label={panes.length === 1 ? "Output" : i === 0 ? "Before" : "After"} listing={listing} />
              ))}
            </div>
          )
        }
      </Result>
      <Statistics report={report} />
    </>
  );
}

export function Workbench() {
  const [passes, step] = [settings.passes.value.trim(), settings.step.value];
  const comparison = useModuleJob("Running passes", (input) => compare(input, passes, step), [passes, step]);
  useProblems(comparison, comparison.value?.report.warnings);

  const { name, doc } = module.value;
  const output = `${stem(name)}.out`;
  const result = comparison.error === undefined && !comparison.pending ? comparison.value : undefined;
  const downloadBitcode = () =>
    reporting(async () => {
      const { bitcode } = await run("Writing bitcode", (tenon) => tenon.opt(textOf(doc), { name, passes, output: "bitcode" }));
      download(`${output}.bc`, bitcode);
    });
  const spell = (input: string) =>
    command("tenon", "opt", passes !== "" && `-passes=${passes}`, "-S", input, "-o", fileArgument(`${output}.ll`));
  return (
    <>
      <div class="toolbar ruled">
        <PassInput />
        <Button
          icon="download"
          label="Download as text (.ll)"
          disabled={!result}
          onClick={() => download(`${output}.ll`, result?.report.text ?? "")}
        >
          .ll
        </Button>
        <Button icon="download" label="Download as bitcode (.bc)" disabled={!result} onClick={downloadBitcode}>
          .bc
        </Button>
        <CopyCommand of={() => moduleCommand(spell)} />
      </div>
      <Result of={comparison}>{(value) => <Changes comparison={value} />}</Result>
    </>
  );
}
