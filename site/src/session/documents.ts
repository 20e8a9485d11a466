// What the user does with documents. Whatever is opened takes its place beside the others, and never replaces one.

import { batch } from "@preact/signals";
import type { Revision } from "./database";
import { erase, read, revisionOf, save, duplicateOf } from "./recent";
import { nameOf, type Saved } from "./revisions";
import { applySettings, currentSettings, moduleView, type Settings, settings, settingsFor, type View } from "./settings";
import { complain, type Document, inform, isOwn, marks, module, newModule, newObjects, notice, objects, problems } from "./state";

/** Documents to open, at most one of each kind. Settings that belong to neither are ignored, apart from the view. */
export interface Session {
  documents: Document[];
  settings?: Partial<Settings>;
}

const current = (kind: Document["kind"]) => (kind === "module" ? module.value : objects.value);

export const titleOf = (document: Document) => document.title ?? nameOf(document);

export function show({ documents, settings: wanted = {} }: Session): void {
  batch(() => {
    for (const document of documents) {
      if (document.kind === "objects") objects.value = document;
      else [module.value, marks.value, problems.value] = [document, undefined, []];
      applySettings(settingsFor(document.kind, wanted));
    }
    applySettings({ view: wanted.view });
    notice.value = undefined;
  });
}

let latest = new AbortController();

/** Starts a request to open something. The signal aborts when the user asks for something else. */
export function beginOpening(): AbortSignal {
  latest.abort();
  latest = new AbortController();
  return latest.signal;
}

/** Shows documents, and if that puts the user's own away, says where it went. */
export function showBeside(session: Session, what: string): void {
  const before = { documents: session.documents.map((document) => current(document.kind)), settings: currentSettings() };
  const away = before.documents.find((document, i) => isOwn(document) && document.id !== session.documents[i]?.id);
  show(session);
  if (away) inform(`${what} Your work on ${titleOf(away)} is under Recent.`, { label: "Undo", run: () => show(before) });
}

/** If a new document repeats a saved one, saves it as the next revision of that. It returns the document to show. */
export async function mergeWithDuplicate(saved: Saved, unwanted?: AbortSignal, time?: number): Promise<Document> {
  const duplicate = isOwn(saved.document) ? await duplicateOf(saved) : undefined;
  unwanted?.throwIfAborted();
  if (!duplicate) return saved.document;
  const document = { ...saved.document, id: duplicate.id, title: duplicate.title };
  if (document.kind === "module" && duplicate.kind === "module" && document.earlier === duplicate.id)
    document.earlier = duplicate.earlier;
  void save({ document, settings: saved.settings }, revisionOf(duplicate), time);
  return document;
}

/** Opens documents that came from a file or a link. */
export async function open(session: Session, what: string, unwanted: AbortSignal): Promise<void> {
  const all = { ...currentSettings(), ...session.settings };
  const documents: Document[] = [];
  for (const document of session.documents)
    documents.push(await mergeWithDuplicate({ document, settings: settingsFor(document.kind, all) }, unwanted));
  showBeside({ ...session, documents }, what);
}

/** Shows a saved document, in the view that it was last in unless one is given. */
export function showSaved({ document, settings: own, isPartial }: Saved, view?: View): void {
  view ??= document.kind === "objects" ? "link" : moduleView(own.view ?? settings.view.value);
  show({ documents: [document], settings: { ...own, view } });
  if (isPartial) complain(`The browser had no room to save all of ${titleOf(document)}.`);
}

export const isOpen = ({ key }: Revision) => [module.value, objects.value].some((document) => revisionOf(document) === key);

export async function openRecent(revision: Revision): Promise<void> {
  const unwanted = beginOpening();
  const saved = await read(revision);
  if (!unwanted.aborted) showSaved(saved);
}

export async function rename(revision: Revision, title: string): Promise<void> {
  const renamed = <D extends Document>(document: D): D => ({ ...document, title: title.trim() || undefined });
  if (revisionOf(module.value) === revision.key) module.value = renamed(module.value);
  else if (revisionOf(objects.value) === revision.key) objects.value = renamed(objects.value);
  else {
    const saved = await read(revision);
    await save({ ...saved, document: renamed(saved.document) }, revision.key, revision.time);
  }
}

export async function remove(revision: Revision): Promise<void> {
  const saved = await read(revision);
  const wasOpen = isOpen(revision);
  if (wasOpen) show({ documents: [revision.module ? newModule() : newObjects()] });
  await erase(revision);
  const undo = async () => {
    await save(saved, undefined, revision.time);
    if (wasOpen) showSaved(saved);
    notice.value = undefined;
  };
  inform(`Deleted ${titleOf(saved.document)}.`, { label: "Undo", run: undo });
}
