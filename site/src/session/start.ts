// Decides what the page opens on: a link, what the tab had open, the newest documents or the first example.

import { tenonReady } from "../work";
import { replayJournals } from "./database";
import { beginOpening, open, show, showSaved } from "./documents";
import { firstExample, loadExample, showView } from "./examples";
import { migrate } from "./migrate";
import { reporting } from "./output";
import { allRevisions, keepSaving, read, type Tab, tabKey } from "./recent";
import { applySettings, isView, readSettings, settings } from "./settings";
import { decodeLink, isLink } from "./share";
import { module } from "./state";

async function restore(): Promise<void> {
  for (const step of [replayJournals, migrate]) {
    await step().catch((error: unknown) => console.warn("Some saved work is left for the next visit:", error));
  }
  const revisions = await allRevisions();
  const tab = JSON.parse(sessionStorage.getItem(tabKey) ?? "null") as Tab | null;
  if (!tab) {
    const listed = revisions.filter((revision) => revision.listing);
    const newest = [listed.find((revision) => revision.module), listed.find((revision) => revision.files)];
    // The newer of the two comes last, and so chooses the view.
    for (const revision of listed.toReversed()) if (newest.includes(revision)) showSaved(await read(revision));
    return;
  }
  const own = readSettings(tab.settings);
  applySettings(own);
  for (const { id, revision: key } of tab.open) {
    // If another tab has edited the document since, this one follows it.
    const revision = revisions.find((each) => each.key === key) ?? revisions.find((each) => each.id === id);
    if (!revision) continue;
    const saved = await read(revision);
    showSaved(revision.module ? { ...saved, settings: own } : saved, own.view);
  }
}

/** Opens a share link, or the view that a fragment such as #frames names. */
async function followFragment(): Promise<void> {
  const fragment = location.hash;
  if (fragment === "") return;
  const name = fragment.slice(1).toLowerCase().replace("allocations", "allocs");
  if (isView(name)) await showView(name);
  else if (isLink(fragment)) {
    const unwanted = beginOpening();
    await reporting(async () => open(await decodeLink(fragment), "Opened a shared link.", unwanted));
  }
  // The link is now a document. If it stayed in the address, a reload would open it again in place of later edits.
  history.replaceState(null, "", location.pathname + location.search);
}

export async function start(): Promise<void> {
  // The download starts now; the first job reports a failure.
  tenonReady().catch(() => undefined);
  // Storage that cannot be read is reported by the first save.
  await restore().catch(() => undefined);
  if (module.value.id === "") {
    const view = settings.view.value;
    await reporting(async () => show(await loadExample(firstExample(view === "link" ? "frames" : view), view)));
  }
  keepSaving();
  await followFragment();
  addEventListener("hashchange", () => void followFragment());
}
