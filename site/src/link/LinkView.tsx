import { useMemo, useState } from "preact/hooks";
import type { LinkMember, LinkOutput, LinkPart, LinkRelocation, LinkSymbol } from "tenon/worker";
import { command, fileArgument, number } from "../format";
import { download } from "../session/files";
import { settings } from "../session/settings";
import { objects } from "../session/state";
import { Button, CopyCommand, Figures, Search, Segments } from "../ui/controls";
import { Empty, Result } from "../ui/Result";
import { type Column, Table } from "../ui/Table";
import { useJob } from "../ui/useJob";
import type { Job } from "../work";
import { MemoryMap } from "./MemoryMap";

const address = <Row,>(title: string, of: (row: Row) => string): Column<Row> => ({
  title,
  width: "112px",
  value: (row) => BigInt(of(row)),
  show: of,
  style: "mono",
});
const size: Column<{ size: number }> = { title: "Size", width: "72px", value: (row) => row.size, style: "number" };
const origin: Column<{ origin: string }> = {
  title: "From",
  width: "minmax(170px, 1fr)",
  value: (row) => row.origin,
  style: "mono",
};

const symbols: Column<LinkSymbol>[] = [
  address("Address", (row) => row.address),
  size,
  { title: "Symbol", width: "minmax(160px, 2fr)", value: (row) => row.demangled, style: "mono" },
  { title: "Scope", width: "90px", value: (row) => row.scope },
  { title: "Section", width: "100px", value: (row) => row.section, style: "mono" },
  origin,
];

const relocations: Column<LinkRelocation>[] = [
  address("Address", (row) => row.address),
  { title: "Type", width: "minmax(190px, 1.2fr)", value: (row) => row.type, style: "mono" },
  { title: "Symbol", width: "minmax(130px, 1fr)", value: (row) => row.symbol, style: "mono" },
  { title: "Addend", width: "76px", value: (row) => row.addend, style: "number" },
  address("Target", (row) => row.target),
  { title: "Value", width: "100px", value: (row) => row.value, style: "mono" },
  origin,
];

const members: Column<LinkMember>[] = [
  { title: "Archive member", width: "minmax(180px, 1fr)", value: (row) => row.name, style: "mono" },
  { title: "Was loaded for", width: "minmax(140px, 1fr)", value: (row) => row.symbol, style: "mono" },
  { title: "Which is needed by", width: "minmax(180px, 1fr)", value: (row) => row.neededBy, style: "mono" },
];

const parts: Column<LinkPart>[] = [
  address("Address", (row) => row.address),
  size,
  { title: "Input section", width: "minmax(160px, 1fr)", value: (row) => row.name, style: "mono" },
  origin,
];

function Searched<Row extends object>({
  label,
  columns,
  rows,
  query,
}: {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  query: string;
}) {
  const found = useMemo(() => {
    const wanted = query.trim().toLowerCase();
    return wanted === "" ? rows : rows.filter((row) => Object.values(row).join(" ").toLowerCase().includes(wanted));
  }, [rows, query]);
  return (
    <Table
      label={label}
      columns={columns}
      rows={found}
      empty={rows.length > 0 ? "Nothing matches the search." : "There are none."}
    />
  );
}

function Linked({ result, commandLine }: { result: LinkOutput; commandLine: string }) {
  const [topic, setTopic] = useState("Symbols");
  const [query, setQuery] = useState("");
  const allParts = useMemo(() => result.sections.flatMap((section) => section.parts), [result]);
  const map = useMemo(() => <MemoryMap sections={result.sections} onChoose={setQuery} />, [result]);
  const counts = { Symbols: result.symbols, Relocations: result.relocations, Members: result.members, Sections: allParts };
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
        <Button icon="download" kind="primary" onClick={() => download(outputName(result.format), result.image)}>
          Download
        </Button>
        <CopyCommand command={commandLine} />
      </div>
      {map}
      <div class="toolbar">
        <Segments
          label="Table"
          options={Object.entries(counts).map(([name, rows]) => [
            name,
            <>
              {name} <small>{number(rows.length)}</small>
            </>,
          ])}
          value={topic}
          onChange={setTopic}
        />
        <span class="grow" />
        <Search label="Search" value={query} onInput={setQuery} />
      </div>
      {topic === "Symbols" && <Searched label={topic} columns={symbols} rows={result.symbols} query={query} />}
      {topic === "Relocations" && <Searched label={topic} columns={relocations} rows={result.relocations} query={query} />}
      {topic === "Members" && <Searched label={topic} columns={members} rows={result.members} query={query} />}
      {topic === "Sections" && <Searched label={topic} columns={parts} rows={allParts} query={query} />}
    </>
  );
}

const outputName = (format: string) => (format === "bin" ? "image.bin" : "a.out");

function readDefinition(text: string): [symbol: string, address: string] {
  const at = text.lastIndexOf("=");
  if (at < 1) throw new Error(`A fixed symbol is written as NAME=ADDRESS, and “${text}” is not.`);
  return [text.slice(0, at), text.slice(at + 1)];
}

export function LinkView() {
  const { files } = objects.value;
  const [base, entry, format] = [settings.base.value.trim(), settings.entry.value.trim(), settings.format.value];
  const definitions = settings.define.value
    .replace(/\s*=\s*/g, "=")
    .split(/[\s,]+/)
    .filter(Boolean);
  const link: Job<LinkOutput> = (tenon) =>
    tenon.link(files, {
      base: base || undefined,
      entry: entry || undefined,
      format,
      define: Object.fromEntries(definitions.map(readDefinition)),
    });
  const linked = useJob("Linking", files.length > 0 ? link : undefined, [base, entry, format, definitions.join()], files);
  const flags = [
    base && `--base=${base}`,
    entry && `--entry=${entry}`,
    ...definitions.map((each) => `--define=${each}`),
    format === "bin" ? "--format=bin" : "",
  ];
  const commandLine = command(
    "tenon",
    "link",
    ...flags.filter(Boolean),
    "-o",
    outputName(format),
    ...files.map((file) => fileArgument(file.name)),
  );
  const empty = (
    <Empty title="Nothing to link yet">Drop ELF objects and archives for x86-64, AArch64 or ARM anywhere on the page.</Empty>
  );
  return (
    <Result of={linked} empty={empty}>
      {(result) => <Linked result={result} commandLine={commandLine} />}
    </Result>
  );
}
