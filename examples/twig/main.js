// Usage: node main.js FILE

import { readFileSync } from "node:fs";
import { execute } from "./execute.js";

try {
  process.exitCode = await execute(readFileSync(process.argv[2] ?? 0, "utf8"), (text) => process.stdout.write(text));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
