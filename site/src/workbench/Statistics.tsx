import { useState } from "preact/hooks";
import type { OptReport, Remark, Statistic, Timing } from "tenon/worker";
import { count, milliseconds } from "../format";
import { Segments } from "../ui/controls";
import { Problems } from "../ui/Result";
import { type Column, Table } from "../ui/Table";

const statistics: Column<Statistic>[] = [
  { title: "Count", width: "90px", value: (row) => row.value, style: "number" },
  { title: "What", width: "minmax(160px, 2fr)", value: (row) => row.name },
  { title: "Pass", width: "minmax(110px, 1fr)", value: (row) => row.pass, style: "mono" },
];

const timings: Column<Timing>[] = [
  {
    title: "Time",
    width: "90px",
    value: (row) => row.nanoseconds,
    show: (row) => milliseconds(row.nanoseconds / 1e6),
    style: "number",
  },
  { title: "Step", width: "minmax(160px, 1fr)", value: (row) => row.name, style: "mono" },
];

const remarks: Column<Remark>[] = [
  { title: "Pass", width: "130px", value: (row) => row.pass, style: "mono" },
  { title: "Kind", width: "80px", value: (row) => row.kind },
  { title: "Function", width: "minmax(140px, 1fr)", value: (row) => row.function, style: "mono" },
  { title: "Remark", width: "minmax(260px, 2fr)", value: (row) => row.message },
];

function Topics({ report }: { report: OptReport }) {
  const [topic, setTopic] = useState("Statistics");
  const topics = ["Statistics", "Timing", "Remarks", ...(report.warnings.length > 0 ? ["Warnings"] : [])];
  return (
    <>
      <div class="toolbar">
        <Segments label="Report" options={topics.map((each) => [each, each])} value={topic} onChange={setTopic} />
      </div>
      {topic === "Statistics" && (
        <Table label="Statistics" columns={statistics} rows={report.statistics} empty="The passes counted nothing." />
      )}
      {topic === "Timing" && <Table label="Timing" columns={timings} rows={report.timings} />}
      {topic === "Remarks" && (
        <Table label="Remarks" columns={remarks} rows={report.remarks} empty="The passes made no remarks." />
      )}
      {topic === "Warnings" && <Problems problems={report.warnings} />}
    </>
  );
}

/** What the passes counted, how long they took and what they had to say. */
export function Statistics({ report }: { report: OptReport }) {
  const [isOpen, setOpen] = useState(false);
  const total = report.timings.reduce((sum, timing) => sum + timing.nanoseconds, 0) / 1e6;
  const brief = [
    milliseconds(total),
    report.warnings.length > 0 && count(report.warnings.length, "warning"),
    count(report.statistics.length, "counter"),
    count(report.remarks.length, "remark"),
  ];
  return (
    <details class="statistics" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Statistics and timing <span class="muted">{brief.filter(Boolean).join(" · ")}</span>
      </summary>
      {isOpen && <Topics report={report} />}
    </details>
  );
}
