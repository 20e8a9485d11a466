import { render } from "preact";
import { start } from "./session/start";
import { Page } from "./shell/Page";
import { warmUp } from "./warm";
import { tenonReady } from "./work";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/code.css";
import "./styles/views.css";
import "./styles/frames.css";
import "./styles/regions.css";

await start();
render(<Page />, document.getElementById("page") as HTMLElement);

// The linker, the bitcode reader, the back ends and most passes are in a second file, which loads behind the first view.
// Once both are in the browser's cache, the service worker need not download them again.
tenonReady()
  .then(async (tenon) => {
    await tenon.preload();
    warmUp(tenon).catch(() => undefined); // cancelling a job ends it too
    if (import.meta.env.PROD && "serviceWorker" in navigator) await navigator.serviceWorker.register("./offline.js");
  })
  .catch((error: unknown) => console.warn("The page will not work offline:", error));
