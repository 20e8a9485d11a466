// The saved documents: it saves the open ones as they change, and finds, reads and deletes the others.

import { effect, type ReadonlySignal } from "@preact/signals";
import { collectGarbage, readRevisions, type Revision, settingsKey, write, writeJournal } from "./database";
import { decode, encode, nameOf, type Saved, sizeOf, storedForm } from "./revisions";
import { currentSettings, type Settings, settingsFor } from "./settings";
import { complain, type Document, isOwn, module, objects } from "./state";

/** The revision that each document was read from or written to. */
const revisionKeys = new WeakMap<Document, string>();

/** The revisions that the user has deleted. An Undo may still bring back a document that was read from one. */
const erased = new Set<string | undefined>();

export const revisionOf = (document: Document) =>
  erased.has(revisionKeys.get(document)) ? undefined : revisionKeys.get(document);

/** The revisions whose write failed, by key. They stay in the list for as long as the tab lives. */
const unsaved = new Map<string, Saved & { revision: Revision }>();

/** Saves a document as a new revision, in place of another if one is named. It says whether that worked. */
export async function save({ document, settings }: Saved, replaced?: string, time = Date.now()): Promise<boolean> {
  const { revision, fresh, known } = encode(document, time);
  const records = (contents: typeof fresh) =>
    [...contents].map(([key, content]): [string, unknown] => [key, storedForm(content)]);
  revisionKeys.set(document, revision.key);
  try {
    const put: [string, unknown][] = [...records(fresh), [revision.key, revision], [settingsKey(revision.key), settings]];
    const missing = await write({ put, remove: replaced ? [replaced, settingsKey(replaced)] : [] }, [...known.keys()]);
    // Another tab has deleted the document, or the first write of these failed.
    if (missing.length > 0)
      await write({ put: records(new Map([...known].filter(([key]) => missing.includes(key)))), remove: [] });
    return true;
  } catch {
    if (isOwn(document) && unsaved.size === 0)
      complain("This browser is not letting the page save your work. Download what you need.");
    if (isOwn(document)) unsaved.set(revision.key, { document, settings, revision });
    return false;
  } finally {
    if (replaced) unsaved.delete(replaced);
  }
}

/** Returns every revision, the newest first. */
export async function allRevisions(): Promise<Revision[]> {
  const stored = await readRevisions().catch(() => []);
  const kept = [...unsaved.values()].map((each) => each.revision);
  return [...kept, ...stored.filter((revision) => !unsaved.has(revision.key))].sort((a, b) => b.time - a.time);
}

export async function read(revision: Revision): Promise<Saved> {
  const saved = unsaved.get(revision.key) ?? (await decode(revision));
  revisionKeys.set(saved.document, revision.key);
  return saved;
}

/** Reads the newest revision of a document, unless it has been deleted. */
export async function readLatest(id: string): Promise<Saved | undefined> {
  const revision = (await allRevisions()).find((each) => each.id === id);
  return revision && read(revision);
}

export async function erase({ key }: Revision): Promise<void> {
  erased.add(key);
  if (unsaved.delete(key)) return;
  await write({ put: [], remove: [key] });
  await collectGarbage();
}

const sameJSON = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Says whether one document holds all that another does. The settings of a link are typed in, and so they count. */
function covers({ document: a, settings }: Saved, { document: b, settings: others }: Saved): boolean {
  if (a.kind === "module" && b.kind === "module")
    return a.doc.eq(b.doc) && b.sources.every(({ name, doc }) => a.sources.some((own) => own.name === name && own.doc.eq(doc)));
  if (a.kind === "module" || b.kind === "module") return false;
  return sameJSON(settings, others) && a.files.every((file, i) => indexedDB.cmp(file.bytes, b.files[i]?.bytes ?? 0) === 0);
}

/** Finds a saved document that a new one repeats, so that opening a file twice does not list it twice. */
export async function duplicateOf(saved: Saved): Promise<Document | undefined> {
  const [name, size] = [nameOf(saved.document), sizeOf(saved.document)];
  for (const revision of await allRevisions()) {
    if (revision.listing?.name !== name || revision.listing.size !== size) continue;
    const other = await read(revision);
    if (covers(saved, other)) return other.document;
  }
  return undefined;
}

function follow(open: ReadonlySignal<Document>): void {
  let last: Saved | undefined;
  effect(() => {
    const document = open.value;
    const now = { document, settings: settingsFor(document.kind, currentSettings()) };
    const before = last;
    last = now;
    if (document.id === "") return;
    const key = revisionOf(document);
    if (!key) void save(now, before?.document.id === document.id ? revisionOf(before.document) : undefined);
    else if (before?.document === document && !sameJSON(before.settings, now.settings)) saveSettings(now, key);
  });
}

function saveSettings(saved: Saved, key: string): void {
  // Looking at a module in another way is no edit, and must not bring an old revision back to life.
  if (saved.document.kind === "objects") void save(saved, key);
  else write({ put: [[settingsKey(key), saved.settings]], remove: [] }).catch(() => undefined);
}

/** What a tab has open, so that a reload comes back to it. */
export interface Tab {
  open: { id: string; revision?: string }[];
  settings: Partial<Settings>;
}

export const tabKey = "tenon-tab";

export const tabOf = (documents: Document[], settings: Partial<Settings>): Tab => ({
  open: documents.map((document) => ({ id: document.id, revision: revisionOf(document) })),
  settings,
});

function saveTab(): void {
  try {
    sessionStorage.setItem(tabKey, JSON.stringify(tabOf([module.value, objects.value], currentSettings())));
  } catch {
    // A reload then opens the newest documents.
  }
}

export function keepSaving(): void {
  follow(module);
  follow(objects);
  // It waits for the two effects above, which give the documents their revisions.
  effect(() => void (module.value, objects.value, currentSettings(), queueMicrotask(saveTab)));
  addEventListener("beforeunload", (event) => (writeJournal() && unsaved.size === 0) || event.preventDefault());
  addEventListener("pagehide", writeJournal);
  collectGarbage().catch((error: unknown) => console.warn("Unused records were not deleted:", error));
}
