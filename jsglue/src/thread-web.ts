import { answer, type Request } from "./thread.js";

addEventListener("message", (event: MessageEvent<Request>) => {
  void answer(event.data).then((reply) => {
    postMessage(reply);
  });
});
