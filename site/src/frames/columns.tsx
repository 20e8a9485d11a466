// The columns of the frame view's tables.

import type { Field, FieldKind } from "tenon/worker";
import { growth, number, place } from "../format";
import { type Column, Qualified, Tail } from "../ui/Table";
import { type Change, typeOf } from "./changes";
import { spellRuns } from "./geometry";

const kinds: Record<FieldKind, string> = {
  header: "header",
  index: "index",
  promise: "promise",
  alloca: "object",
  byval: "copied argument",
  argument: "argument",
  spill: "value",
};

export const fieldColumns: Column<Field>[] = [
  { title: "Offset", width: "62px", value: (field) => field.offset, style: "number" },
  { title: "Size", width: "58px", value: (field) => field.size, style: "number" },
  { title: "Field", width: "minmax(104px, 1fr)", value: (field) => field.name, style: "mono" },
  {
    title: "Kind",
    width: "96px",
    value: (field) => kinds[field.kind],
    show: ({ kind }) => <span class={`swatch kind-${kind}`}>{kinds[kind]}</span>,
  },
  {
    title: "Type",
    width: "minmax(110px, 1.2fr)",
    value: typeOf,
    show: (field) => <Qualified name={typeOf(field)} />,
    style: "mono",
  },
  {
    title: "Where",
    width: "minmax(110px, 1fr)",
    value: (field) => field.location.line || field.line,
    show: (field) => <Tail text={place(field)} />,
  },
  { title: "Live across", width: "88px", value: (field) => field.liveAcross.length, show: spellRuns },
  { title: "Why", width: "minmax(180px, 3fr)", value: (field) => field.reason.replaceAll("`", ""), style: "muted" },
];

const bytes = (title: string, key: "before" | "after"): Column<Change> => ({
  title,
  width: "90px",
  value: (change) => change[key],
  show: (change) => (change[key] > 0 ? number(change[key]) : "none"),
  style: "number",
});

export const changeColumns: Column<Change>[] = [
  {
    title: "Change",
    width: "90px",
    value: ({ before, after }) => after - before,
    show: ({ before, after }) => growth(after - before),
    style: "number",
  },
  bytes("Before", "before"),
  bytes("After", "after"),
  { title: "Field", width: "minmax(160px, 1fr)", value: (change) => change.name, style: "mono" },
];
