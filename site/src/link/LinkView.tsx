import { useEffect, useMemo, useState } from "preact/hooks";
import type { LinkOutput } from "tenon/worker";
import { number } from "../format";
import { download } from "../session/output";
import { settings } from "../session/settings";
import { type ObjectFile, objects } from "../session/state";
import { Button, CopyCommand, Figures, Search, Segments, Sentence } from "../ui/controls";
import { Empty, Result } from "../ui/Result";
import { type Column, Table } from "../ui/Table";
import { useJob } from "../ui/useJob";
import type { Job } from "../work";
import * as columns from "./columns";
import { MemoryMap } from "./MemoryMap";
import { linkCommand, type LinkForm, outputName, readOptions } from "./options";

/** A link, and what it was made from. */
interface Link {
  files: ObjectFile[];
  form: LinkForm;
  result: LinkOutput;
}

interface SearchedProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** How many rows there are, if some have not come yet. */
  total?: number;
  query: string;
}

function Searched<Row extends object>({ rows, total = rows.length, query, ...rest }: SearchedProps<Row>) {
  const found = useMemo(() => {
    const wanted = query.trim().toLowerCase();
    return wanted === "" ? rows : rows.filter((row) => Object.values(row).join(" ").toLowerCase().includes(wanted));
  }, [rows, query]);
  const empty = rows.length < total ? "Searching…" : total > 0 ? "Nothing matches the search." : "There are none.";
  return <Table {...rest} rows={found} search={query} empty={empty} />;
}

/** Listing the relocations costs many times what the link does, so they are asked for only when they are looked at. */
function Relocations({ link, query }: { link: Link; query: string }) {
  const listed = useJob(
    "Listing relocations",
    async (tenon) => (await tenon.link(link.files, { ...readOptions(link.form), map: false })).relocations,
    [link],
  );
  return (
    <Result of={listed}>
      {(rows) => <Searched label="Relocations" columns={columns.relocations} rows={rows} query={query} />}
    </Result>
  );
}

// More than a screen shows. A large program's other symbols come once the first are drawn.
const firstRows = 200;

/** Returns the link with all of its rows as soon as they are there, and until then as it is. */
function useAllRows(link: Link): LinkOutput {
  const { files, form, result } = link;
  const isCut = Object.values(result.counts ?? {}).some((whole) => whole > firstRows);
  // Handing the files to the worker again would hold up the first rows. An effect runs after they are painted.
  const [painted, setPainted] = useState<Link>();
  useEffect(() => setPainted(link), [link]);
  const job: Job<LinkOutput> = (tenon) => tenon.link(files, { ...readOptions(form), relocations: false });
  return useJob("Listing symbols", isCut && painted === link ? job : undefined, [], link).value ?? result;
}

function Linked({ link, isCurrent }: { link: Link; isCurrent: boolean }) {
  const { form, result } = link;
  const [topic, setTopic] = useState("Symbols");
  const [query, setQuery] = useState("");
  const all = useAllRows(link);
  const parts = useMemo(() => result.sections.flatMap((section) => section.parts), [result]);
  const map = useMemo(() => <MemoryMap sections={result.sections} onChoose={setQuery} />, [result]);
  const counts = {
    Symbols: result.counts?.symbols,
    Sections: parts.length,
    Members: result.members.length,
    Pruned: result.counts?.pruned,
    Relocations: undefined,
  };
  return (
    <>
      <div class="toolbar">
        <Figures
          figures={[
            ["Architecture", result.arch],
            ["In memory", `${number(result.size)} B`],
            ["Base", result.base],
            ["Entry", result.entry],
          ]}
        />
        <Button
          icon="download"
          kind="primary"
          disabled={!isCurrent}
          onClick={() => download(outputName(result.format), result.image)}
        >
          Download
        </Button>
        <CopyCommand disabled={!isCurrent} of={() => linkCommand(objects.value, form)} />
      </div>
      {result.warnings.length > 0 && (
        <p class="remark banner">
          <Sentence text={result.warnings[0] ?? ""} />{" "}
          {result.warnings.length > 1 && `So it is with ${number(result.warnings.length - 1)} more, under Pruned.`}
        </p>
      )}
      {map}
      <div class="toolbar">
        <Segments
          label="Table"
          options={Object.entries(counts).map(([name, rows]) => [
            name,
            <>
              {name} {rows !== undefined && <small>{number(rows)}</small>}
            </>,
          ])}
          value={topic}
          onChange={setTopic}
        />
        <span class="grow" />
        <Search label="Search" value={query} onInput={setQuery} />
      </div>
      {topic === "Symbols" && (
        <Searched label={topic} columns={columns.symbols} rows={all.symbols} total={counts.Symbols} query={query} />
      )}
      {topic === "Sections" && <Searched label={topic} columns={columns.parts} rows={parts} query={query} />}
      {topic === "Members" && <Searched label={topic} columns={columns.members} rows={result.members} query={query} />}
      {topic === "Pruned" && (
        <Searched label={topic} columns={columns.pruned} rows={all.pruned} total={counts.Pruned} query={query} />
      )}
      {topic === "Relocations" && <Relocations link={link} query={query} />}
    </>
  );
}

export function LinkView() {
  const { id, files } = objects.value;
  const { base, entry, define, keep, format } = settings;
  const form: LinkForm = { base: base.value, entry: entry.value, define: define.value, keep: keep.value, format: format.value };
  const linked = useJob<Link>(
    "Linking",
    files.length > 0
      ? async (tenon) => ({
          files,
          form,
          result: await tenon.link(files, { ...readOptions(form), relocations: false, maxRows: firstRows }),
        })
      : undefined,
    [files, ...Object.values(form)],
    id,
  );
  const empty = (
    <Empty title="Nothing to link yet">Drop ELF objects and archives for x86-64, AArch64 or ARM anywhere on the page.</Empty>
  );
  return (
    <Result of={linked} empty={empty}>
      {(link) => <Linked link={link} isCurrent={!linked.pending} />}
    </Result>
  );
}
