// The columns of the link view's tables.

import type { LinkMember, LinkPart, LinkPruned, LinkRelocation, LinkSymbol } from "tenon/worker";
import type { Column } from "../ui/Table";
import { keepToo } from "./options";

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

export const symbols: Column<LinkSymbol>[] = [
  address("Address", (row) => row.address),
  size,
  { title: "Symbol", width: "minmax(160px, 2fr)", value: (row) => row.demangled, style: "mono" },
  { title: "Scope", width: "90px", value: (row) => row.scope },
  { title: "Section", width: "100px", value: (row) => row.section, style: "mono" },
  origin,
];

export const relocations: Column<LinkRelocation>[] = [
  address("Address", (row) => row.address),
  { title: "Type", width: "minmax(190px, 1.2fr)", value: (row) => row.type, style: "mono" },
  { title: "Symbol", width: "minmax(130px, 1fr)", value: (row) => row.symbol, style: "mono" },
  { title: "Addend", width: "76px", value: (row) => row.addend, style: "number" },
  address("Target", (row) => row.target),
  { title: "Value", width: "100px", value: (row) => row.value, style: "mono" },
  origin,
];

export const members: Column<LinkMember>[] = [
  { title: "Archive member", width: "minmax(180px, 1fr)", value: (row) => row.name, style: "mono" },
  { title: "Was loaded for", width: "minmax(140px, 1fr)", value: (row) => row.symbol, style: "mono" },
  { title: "Which is needed by", width: "minmax(180px, 1fr)", value: (row) => row.neededBy, style: "mono" },
];

export const parts: Column<LinkPart>[] = [
  address("Address", (row) => row.address),
  size,
  { title: "Input section", width: "minmax(160px, 1fr)", value: (row) => row.name, style: "mono" },
  origin,
];

export const pruned: Column<LinkPruned>[] = [
  {
    title: "Keep",
    width: "64px",
    value: (row) => row.name,
    show: ({ name }) => (
      <button type="button" class="link" aria-label={`Keep ${name}`} onClick={() => keepToo(name)}>
        Keep
      </button>
    ),
  },
  size,
  { title: "Input section", width: "minmax(160px, 1fr)", value: (row) => row.name, style: "mono" },
  { title: "Symbols", width: "minmax(160px, 1fr)", value: (row) => row.symbols.join(", "), style: "mono" },
  origin,
];
