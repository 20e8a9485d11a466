import { answer, type Request } from "./thread.js";

addEventListener("message", (event: MessageEvent<Request>) => {
  answer(event.data, (message) => {
    postMessage(message);
  });
});
