// The open documents, and what the views have to say about them.

import { type ChangeSet, Text } from "@codemirror/state";
import { computed, signal } from "@preact/signals";
import type { Diagnostic, Position } from "tenon/worker";
import { baseName } from "../format";

/** The most that the editor takes. */
export const maxModuleSize = 64 * 2 ** 20;

interface DocumentBase {
  /** Stays the same through edits. It is "" until the first document of the kind is opened. */
  id: string;
  /** The name that the user gave it in the Recent list. */
  title?: string;
  /** The example that this is, until it is edited. */
  example?: string;
}

export interface SourceFile {
  name: string;
  doc: Text;
}

/** The IR in the editor. */
export interface Module extends DocumentBase {
  kind: "module";
  name: string;
  doc: Text;
  /** How `doc` came from the text that was opened. */
  edits?: { base: Text; changes: ChangeSet };
  /** The user's file that was opened. It has a stamp, from disk.ts, if the tenon command can read it too. */
  file?: { name: string; stamp?: string };
  /** What the IR was compiled from. */
  sources: SourceFile[];
  /** The document that was open before this one, which may be an earlier build of it. */
  earlier?: string;
}

export interface ObjectFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
  /** From disk.ts, if it is a file of the user's. */
  stamp?: string;
}

/** The inputs of the link view. */
export interface Objects extends DocumentBase {
  kind: "objects";
  files: ObjectFile[];
}

/** A piece of the user's work. A tab has one of each kind open. It is never changed in place. */
export type Document = Module | Objects;

/** A name that no other tab makes. Later ones sort later. */
export const uniqueName = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;

export const newModule = (parts: Partial<Module> = {}): Module => ({
  kind: "module",
  id: uniqueName(),
  name: "input.ll",
  doc: Text.empty,
  sources: [],
  ...parts,
});

export const newObjects = (parts: Partial<Objects> = {}): Objects => ({ kind: "objects", id: uniqueName(), files: [], ...parts });

export const module = signal(newModule({ id: "" }));
export const objects = signal(newObjects({ id: "" }));

export const docOf = (text: string) => Text.of(text.split(text.includes("\r") ? /\r\n?|\n/ : "\n"));

const texts = new WeakMap<Text, string>();

export function textOf(doc: Text): string {
  const text = texts.get(doc) ?? doc.toString();
  texts.set(doc, text);
  return text;
}

export const isBlank = (doc: Text) => doc.length < 1000 && textOf(doc).trim() === "";

/** Says whether a document holds anything of the user's, and so belongs in the Recent list. */
export const isOwn = (document: Document) =>
  !document.example && (document.kind === "module" ? !isBlank(document.doc) : document.files.length > 0);

export const problems = signal<Diagnostic[]>([]);

/** Lines to point out, in the IR and in the source. The main one is scrolled to. */
export interface Marks {
  main: number;
  others?: number[];
  location?: Position;
}

export const marks = signal<Marks>();

/** The source file that the marks point into, if the module has it. */
export const markedSource = computed(() => {
  const file = baseName(marks.value?.location?.file ?? "");
  return module.value.sources.find((source) => source.name === file);
});

export interface Notice {
  kind: "info" | "error";
  text: string;
  /** A button. A notice that has one stays until it is dismissed, or until the next edit. */
  action?: { label: string; run: () => unknown };
  /** A text for the user to copy by hand. */
  copy?: string;
}

export const notice = signal<Notice>();

export const inform = (text: string, action?: Notice["action"]) => void (notice.value = { kind: "info", text, action });

export const complain = (text: string) => void (notice.value = { kind: "error", text });
