import { parentPort } from "node:worker_threads";

import { answer, type Request } from "./thread.js";

parentPort?.on("message", (request: Request) => {
  answer(request, (message) => parentPort?.postMessage(message));
});
