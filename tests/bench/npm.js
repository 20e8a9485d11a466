// Times one call of the npm module for the benchmark's matrix, once V8 has optimised it, and
// prints its wall and CPU nanoseconds.
//
//   node npm.js DIST METHOD OPTIONS_JSON INPUT
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [dist, method, options, path] = process.argv.slice(2);
const tenon = await (await import(pathToFileURL(join(dist, "node.js")))).load();
const bytes = readFileSync(path);
const call = () => tenon[method](method === "link" ? [{ name: path, bytes }] : bytes, JSON.parse(options));

const cpuTime = () => 1000 * (process.cpuUsage().user + process.cpuUsage().system);
for (let calls = 0, start = performance.now(); calls < 3 || performance.now() - start < 300; calls++) call();
// V8 compiles on other threads, which would count as the call's CPU time.
for (let before = 0; cpuTime() - before > 5e6; await setTimeout(20)) before = cpuTime();

const [wall, cpu] = [process.hrtime.bigint(), cpuTime()];
call();
console.log(`${process.hrtime.bigint() - wall} ${cpuTime() - cpu}`);
