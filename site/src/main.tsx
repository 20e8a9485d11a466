import { render } from "preact";
import { start } from "./session/start";
import { Page } from "./shell/Page";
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

// Once the module is in the browser's cache, the service worker need not download it again.
if (import.meta.env.PROD && "serviceWorker" in navigator) {
  tenonReady()
    .then(() => navigator.serviceWorker.register("./offline.js"))
    .catch((error: unknown) => console.warn("The page will not work offline:", error));
}
