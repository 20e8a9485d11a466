// Times a call of the npm module for the benchmark's matrix, once V8 has optimised it, and
// prints its wall and CPU nanoseconds.
//
//   node npm.js METHOD OPTIONS_JSON INPUT...
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { load } from "../../jsglue/dist/node.js";

const [method, json, ...paths] = process.argv.slice(2);
const options = JSON.parse(json, (key, value) =>
  method === "compile" && key === "libraries" ? value.map((name) => ({ name, bytes: readFileSync(name) })) : value,
);
const tenon = await load();
const files = paths.map((name) => ({ name, bytes: readFileSync(name) }));
const input = ["link", "linkExecutable", "merge"].includes(method) ? files : files[0].bytes;
const cpuTime = () => 1000 * (process.cpuUsage().user + process.cpuUsage().system);

/** Calls for this long, and at least once. */
function callFor(ms) {
  const runs = [];
  for (const end = performance.now() + ms; runs.length === 0 || performance.now() < end; ) {
    const [wall, cpu] = [process.hrtime.bigint(), cpuTime()];
    tenon[method](input, options);
    runs.push([Number(process.hrtime.bigint() - wall), cpuTime() - cpu]);
  }
  return runs;
}

callFor(500);
// V8 compiles on other threads, which would count as the call's CPU time.
for (let before = 0; cpuTime() - before > 5e6; await setTimeout(20)) before = cpuTime();
const runs = callFor(300).sort(([a], [b]) => a - b);
console.log(runs[(runs.length - 1) >> 1].join(" "));
