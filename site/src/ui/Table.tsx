import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useSize } from "./useSize";

export interface Column<Row> {
  title: string;
  /** A grid track, such as "80px" or "minmax(120px, 2fr)". */
  width: string;
  /** What the column is sorted by, and shows unless it has `show`. */
  value: (row: Row) => string | number | bigint;
  show?: (row: Row) => ComponentChildren;
  style?: "number" | "mono" | "muted";
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  chosen?: Row;
  onChoose?: (row: Row) => void;
  empty?: string;
  /** What the rows were filtered by. When it changes, the table goes back to its top. */
  search?: string;
}

/** A cell's text that is cut at its start if it does not fit, so that a place keeps its line. */
export const Tail = ({ text }: { text: string }) => (
  <span class="tail" title={text}>
    <bdi>{text}</bdi>
  </span>
);

/** A name's scopes say least, and so are the first to go. */
export const Qualified = ({ name }: { name: string }) =>
  name.includes("::") ? <Tail text={name} /> : <span title={name}>{name}</span>;

const rowHeight = 28;
const spareRows = 8;

function sorted<Row>(rows: Row[], column: Column<Row>, direction: number): Row[] {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  return keyed.sort((a, b) => (a.key < b.key ? -direction : a.key > b.key ? direction : 0)).map(({ row }) => row);
}

/** A sortable table that draws only the rows in sight. The arrow keys choose a row. */
export function Table<Row>({ label, columns, rows, chosen, onChoose, empty, search }: Props<Row>) {
  const id = useId();
  const [ref, { height }] = useSize<HTMLDivElement>();
  const [top, setTop] = useState(0);
  const [order, setOrder] = useState<{ column: Column<Row>; direction: number }>();
  const shown = useMemo(() => (order ? sorted(rows, order.column, order.direction) : rows), [rows, order]);
  const at = chosen === undefined ? -1 : shown.indexOf(chosen);
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), shown.length) - spareRows);
  const visible = shown.slice(first, first + Math.ceil(height / rowHeight) + 2 * spareRows);

  useLayoutEffect(() => {
    const pane = ref.current;
    // The header covers one row.
    if (pane && at >= 0)
      pane.scrollTop = Math.min(Math.max(pane.scrollTop, (at + 2) * rowHeight - pane.clientHeight), at * rowHeight);
  }, [at, height]);
  // This comes second, and so wins over a chosen row that the same change has moved.
  const isFirstDraw = useRef(true);
  useLayoutEffect(() => {
    if (!isFirstDraw.current) ref.current?.scrollTo({ top: 0 });
    isFirstDraw.current = false;
  }, [order, search]);

  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.floor(height / rowHeight);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + page, PageUp: at - page, Home: 0, End: shown.length }[
      event.key
    ];
    const row = to === undefined ? undefined : shown[Math.max(0, Math.min(to, shown.length - 1))];
    if (!onChoose || row === undefined) return;
    event.preventDefault();
    onChoose(row);
  };

  const cell = onChoose ? "gridcell" : "cell";
  const leastWidth = columns.reduce((sum, column) => sum + Number(/\d+/.exec(column.width)?.[0]), 0);
  return (
    <div
      ref={ref}
      class="table"
      role={onChoose ? "grid" : "table"}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={shown.length + 1}
      aria-activedescendant={at >= first && at < first + visible.length ? `${id}-${at}` : undefined}
      style={{
        "--columns": columns.map((column) => column.width).join(" "),
        "--least-width": `${leastWidth}px`,
        "--row": `${rowHeight}px`,
      }}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
    >
      <div role="row" class="head" aria-rowindex={1}>
        {columns.map((column) => {
          const direction = order?.column === column ? order.direction : 0;
          return (
            <div
              role="columnheader"
              class={column.style}
              aria-sort={direction ? (direction > 0 ? "ascending" : "descending") : undefined}
            >
              <button type="button" onClick={() => setOrder({ column, direction: -direction || 1 })}>
                {column.title}
              </button>
            </div>
          );
        })}
      </div>
      <div role="rowgroup" style={{ height: `${Math.max(1, shown.length) * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {visible.map((row, i) => (
          <div
            key={first + i}
            id={`${id}-${first + i}`}
            role="row"
            aria-rowindex={first + i + 2}
            aria-selected={onChoose && row === chosen}
            onClick={() => onChoose?.(row)}
          >
            {columns.map(({ value, show = (row) => String(value(row)), style }) => {
              const content = show(row);
              return (
                <div role={cell} class={style} title={typeof content === "string" ? content : undefined}>
                  {content}
                </div>
              );
            })}
          </div>
        ))}
        {shown.length === 0 && (
          <div role="row" class="none">
            <div role={cell}>{empty}</div>
          </div>
        )}
      </div>
    </div>
  );
}
