// What the user does with documents. Whatever is opened takes its place beside the others, and never replaces one.

import { batch } from "@preact/signals";
import type { Revision } from "./database";
import { erase, read, revisionOf, save, twinOf } from "./recent";
import { nameOf, type Saved } from "./revisions";
import { applySettings, currentSettings, moduleView, type Settings, settings, settingsFor } from "./settings";
import { type Document, inform, isOwn, marks, module, newModule, newObjects, notice, objects, problems } from "./state";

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

/** Saves a new document as the next revision of its twin, if it has one. */
export async function mergeWithTwin(saved: Saved, unwanted?: AbortSignal, time?: number): Promise<Document> {
  const twin = isOwn(saved.document) ? await twinOf(saved) : undefined;
  unwanted?.throwIfAborted();
  if (!twin) return saved.document;
  const document = { ...saved.document, id: twin.id, title: twin.title };
  if (document.kind === "module" && twin.kind === "module" && document.earlier === twin.id) document.earlier = twin.earlier;
  void save({ document, settings: saved.settings }, revisionOf(twin), time);
  return document;
}

/** Opens documents that came from a file or a link. */
export async function open(session: Session, what: string, unwanted: AbortSignal): Promise<void> {
  const all = { ...currentSettings(), ...session.settings };
  const documents: Document[] = [];
  for (const document of session.documents)
    documents.push(await mergeWithTwin({ document, settings: settingsFor(document.kind, all) }, unwanted));
  showBeside({ ...session, documents }, what);
}

/** The session in which a saved document is shown. */
export const sessionOf = ({ document, settings: own }: Saved): Session => ({
  documents: [document],
  settings: { ...own, view: document.kind === "objects" ? "link" : moduleView(own.view ?? settings.view.value) },
});

export const isOpen = ({ key }: Revision) => [module.value, objects.value].some((document) => revisionOf(document) === key);

export async function openRecent(revision: Revision): Promise<void> {
  const unwanted = beginOpening();
  const saved = await read(revision);
  if (!unwanted.aborted) show(sessionOf(saved));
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
    if (wasOpen) show(sessionOf(saved));
    notice.value = undefined;
  };
  inform(`Deleted ${titleOf(saved.document)}.`, { label: "Undo", run: undo });
}
