// Turns a document into its records, and back.

import { ChangeSet, Text } from "@codemirror/state";
import { globalName } from "../editor/syntax";
import { count } from "../format";
import { contentKey, readContents, readSettingsOf, type Revision, revisionKey } from "./database";
import { readSettings, type Settings, settingsFor } from "./settings";
import { docOf, type Document, isOwn, type Module, type ObjectFile, textOf, uniqueName } from "./state";

/** A document with the settings that it was last seen under. */
export interface Saved {
  document: Document;
  settings: Partial<Settings>;
  /** Says that a text or a file of it was never saved, for want of room, and is left out. */
  isPartial?: boolean;
}

type Content = Text | ObjectFile["bytes"];

/** The key of each text and file that has been written or read. It is written once, however many revisions hold it. */
const keys = new WeakMap<Content, string>();

export const storedForm = (content: Content) => (content instanceof Text ? textOf(content) : content);

const linesSearched = 3000;

/** Pasted modules all have one name, and are told apart by their first function. */
function hintOf({ doc, edits }: Module): string {
  let first = "";
  for (const line of doc.iterLines(1, Math.min(doc.lines, linesSearched) + 1)) {
    if (line.startsWith("define ")) return `${edits ? "edited, " : ""}${globalName.exec(line)?.[0].slice(0, 80) ?? ""}`;
    first ||= line.trim().slice(0, 80);
  }
  return first;
}

export const nameOf = (document: Document) =>
  document.kind === "module" ? document.name : document.files.map((file) => file.name).join(", ");

export const sizeOf = (document: Document) =>
  document.kind === "module" ? document.doc.length : document.files.reduce((sum, file) => sum + file.bytes.length, 0);

function editsOf({ edits }: Module): NonNullable<Revision["module"]>["edits"] {
  if (!edits) return undefined;
  const list: { from: number; to: number; insert: string }[] = [];
  edits.changes.iterChanges((from, to, _, __, inserted) => list.push({ from, to, insert: inserted.toString() }));
  return list;
}

/** Returns a new revision of a document, and by key the contents that it names: those that are new, and the others. */
export function encode(document: Document, time: number) {
  const [fresh, known] = [new Map<string, Content>(), new Map<string, Content>()];
  const keyOf = (content: Content) => {
    const key = keys.get(content) ?? contentKey(uniqueName());
    (keys.has(content) ? known : fresh).set(key, content);
    keys.set(content, key);
    return key;
  };
  const { id, title, example } = document;
  const revision: Revision = { key: revisionKey(uniqueName()), id, time, title, example };
  if (isOwn(document)) {
    const hint = document.kind === "module" ? hintOf(document) : `link of ${count(document.files.length, "file")}`;
    revision.listing = { name: nameOf(document), hint, size: sizeOf(document) };
  }
  if (document.kind === "objects") {
    revision.files = document.files.map(({ name, stamp, bytes }) => ({ name, stamp, content: keyOf(bytes) }));
  } else {
    const { name, file, earlier, doc, edits } = document;
    const sources = document.sources.map((source) => ({ name: source.name, content: keyOf(source.doc) }));
    revision.module = { name, file, earlier, content: keyOf(edits?.base ?? doc), edits: editsOf(document), sources };
  }
  return { revision, fresh, known };
}

/** Reads a revision's document. */
export async function decode(revision: Revision): Promise<Saved> {
  const [contents, stored] = await Promise.all([readContents(revision), readSettingsOf(revision)]);
  const found = <Part extends { content: string }>(parts: Part[]) =>
    parts.filter((part) => contents.get(part.content) !== undefined);
  const remember = <C extends Content>(content: C, key: string) => (keys.set(content, key), content);
  const text = (key: string) => remember(docOf(contents.get(key) as string), key);
  const { id, title, example, module, files = [] } = revision;
  const settings = settingsFor(module ? "module" : "objects", readSettings(stored));
  const isPartial = [...contents.values()].includes(undefined);
  if (!module) {
    const read = found(files).map(({ content, ...file }) => ({
      ...file,
      bytes: remember(contents.get(content) as ObjectFile["bytes"], content),
    }));
    return { document: { kind: "objects", id, title, example, files: read }, settings, isPartial };
  }
  const { name, file, earlier } = module;
  const sources = found(module.sources).map((source) => ({ name: source.name, doc: text(source.content) }));
  const document: Module = { kind: "module", id, title, example, name, earlier, sources, doc: Text.empty };
  if (found([module]).length === 0) return { document, settings, isPartial };
  const base = text(module.content);
  const edits = module.edits && { base, changes: ChangeSet.of(module.edits, base.length) };
  return { document: { ...document, file, edits, doc: edits ? edits.changes.apply(base) : base }, settings, isPartial };
}
