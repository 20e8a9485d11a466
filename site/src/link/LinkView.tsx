import { useMemo, useState } from "preact/hooks";
import type { LinkOutput } from "tenon/worker";
import { number } from "../format";
import { download } from "../session/output";
import { settings } from "../session/settings";
import { type ObjectFile, objects } from "../session/state";
import { Button, CopyCommand, Figures, Search, Segments } from "../ui/controls";
import { Empty, Result } from "../ui/Result";
import { type Column, Table } from "../ui/Table";
import { useJob } from "../ui/useJob";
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
  query: string;
}

function Searched<Row extends object>({ rows, query, ...rest }: SearchedProps<Row>) {
  const found = useMemo(() => {
    const wanted = query.trim().toLowerCase();
    return wanted === "" ? rows : rows.filter((row) => Object.values(row).join(" ").toLowerCase().includes(wanted));
  }, [rows, query]);
  return (
    <Table {...rest} rows={found} search={query} empty={rows.length > 0 ? "Nothing matches the search." : "There are none."} />
  );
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

function Linked({ link, isCurrent }: { link: Link; isCurrent: boolean }) {
  const { files, form, result } = link;
  const [topic, setTopic] = useState("Symbols");
  const [query, setQuery] = useState("");
  const parts = useMemo(() => result.sections.flatMap((section) => section.parts), [result]);
  const map = useMemo(() => <MemoryMap sections={result.sections} onChoose={setQuery} />, [result]);
  const lists = { Symbols: result.symbols, Sections: parts, Members: result.members, Relocations: undefined };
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
        <CopyCommand disabled={!isCurrent} of={() => linkCommand(files, form)} />
      </div>
      {map}
      <div class="toolbar">
        <Segments
          label="Table"
          options={Object.entries(lists).map(([name, rows]) => [
            name,
            <>
              {name} {rows && <small>{number(rows.length)}</small>}
            </>,
          ])}
          value={topic}
          onChange={setTopic}
        />
        <span class="grow" />
        <Search label="Search" value={query} onInput={setQuery} />
      </div>
      {topic === "Symbols" && <Searched label={topic} columns={columns.symbols} rows={result.symbols} query={query} />}
      {topic === "Sections" && <Searched label={topic} columns={columns.parts} rows={parts} query={query} />}
      {topic === "Members" && <Searched label={topic} columns={columns.members} rows={result.members} query={query} />}
      {topic === "Relocations" && <Relocations link={link} query={query} />}
    </>
  );
}

export function LinkView() {
  const { id, files } = objects.value;
  const { base, entry, define, format } = settings;
  const form: LinkForm = { base: base.value, entry: entry.value, define: define.value, format: format.value };
  const linked = useJob<Link>(
    "Linking",
    files.length > 0
      ? async (tenon) => ({ files, form, result: await tenon.link(files, { ...readOptions(form), relocations: false }) })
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
