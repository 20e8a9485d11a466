// Makes documents of the sessions that release 0.1 saved: one for each load of the page, with a module and objects.

import { createStore, delMany, getMany, keys } from "idb-keyval";
import { mergeWithDuplicate } from "./documents";
import { revisionOf, save, tabKey, tabOf } from "./recent";
import { readSettings, settingsFor } from "./settings";
import { docOf, type Document, isOwn, newModule, newObjects, type ObjectFile } from "./state";

interface OldModule {
  name: string;
  text: string;
  source?: { name: string; text: string };
  example?: string;
}

interface OldObjects {
  files: ObjectFile[];
  example?: string;
}

/** Names the session of this tab in sessionStorage, and the latest of all in localStorage. */
const sessionKey = "tenon-session";
/** Holds the Tab that a session has become, for a tab of the old release that is reloaded later. */
const movedKey = (session: string) => `tenon-moved ${session}`;

function documentsOf(module?: OldModule, objects?: OldObjects): Document[] {
  const sources = module?.source ? [{ name: module.source.name, doc: docOf(module.source.text) }] : [];
  return [
    ...(module ? [newModule({ name: module.name, doc: docOf(module.text), sources, example: module.example })] : []),
    ...(objects?.files.length ? [newObjects({ files: objects.files, example: objects.example })] : []),
  ];
}

/** Moves each session, and deletes it only once its documents are saved. */
async function moveSessions(): Promise<void> {
  const store = createStore("tenon", "sessions-1");
  // A session's name starts with the time at which its page was loaded.
  for (const session of new Set((await keys<string>(store)).map((key) => key.replace(/ .*/, "")).sort())) {
    const records = ["settings", "module", "objects"].map((part) => `${session} ${part}`);
    const [stored, module, objects] = await getMany<unknown>(records, store);
    const [all, time] = [readSettings(stored), parseInt(session)];
    const documents: Document[] = [];
    for (const old of documentsOf(module as OldModule | undefined, objects as OldObjects | undefined)) {
      const settings = settingsFor(old.kind, all);
      const document = await mergeWithDuplicate({ document: old, settings }, undefined, time);
      if (!(await save({ document, settings }, revisionOf(document), time)) && isOwn(document)) throw new Error("no room");
      documents.push(document);
    }
    if (documents.length > 0) localStorage.setItem(movedKey(session), JSON.stringify(tabOf(documents, all)));
    await delMany(records, store);
  }
  localStorage.removeItem(sessionKey);
}

/** Moves what the old release saved, if anything, and points this tab at what that release would have opened. */
export async function migrate(): Promise<void> {
  const latest = localStorage.getItem(sessionKey);
  // Two tabs that are restored together must not both move a session.
  if (latest !== null) await ("locks" in navigator ? navigator.locks.request(sessionKey, moveSessions) : moveSessions());
  const own = sessionStorage.getItem(sessionKey) ?? (sessionStorage.getItem(tabKey) === null ? latest : null);
  const tab = own === null ? null : localStorage.getItem(movedKey(own));
  if (tab !== null) sessionStorage.setItem(tabKey, tab);
  sessionStorage.removeItem(sessionKey);
}
