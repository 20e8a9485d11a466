// Decides what the page opens on: a link, the last session or the first example.

import { messageOf } from "../format";
import { tenonReady } from "../work";
import { firstExample, openExample } from "./examples";
import { decodeLink } from "./share";
import { apply, complain, replace } from "./state";
import { keepSaving, restore } from "./storage";

async function followLink(): Promise<void> {
  const fragment = location.hash;
  if (fragment === "") return;
  try {
    replace(await decodeLink(fragment), "Opened a shared link.");
  } catch (error) {
    complain(messageOf(error));
  }
  // From here on the session is the truth: a reload must not bring the link back over later edits.
  history.replaceState(null, "", location.pathname + location.search);
}

export async function start(): Promise<void> {
  // The download starts now; the first job reports a failure.
  tenonReady().catch(() => undefined);
  // Storage that cannot be read is reported by the first save.
  const saved = await restore().catch(() => undefined);
  if (saved) apply(saved);
  else await openExample(firstExample("frames"));
  await followLink();
  addEventListener("hashchange", () => void followLink());
  keepSaving();
}
