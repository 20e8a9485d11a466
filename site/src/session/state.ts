// The inputs, and what the views have to say about them.

import { Text } from "@codemirror/state";
import { batch, computed, signal } from "@preact/signals";
import type { Diagnostic, Position } from "tenon/worker";
import { baseName } from "../format";
import { applySettings, currentSettings, type Settings } from "./settings";

/** The most that the editor takes. */
export const maxModuleSize = 64 * 2 ** 20;

export interface SourceFile {
  name: string;
  text: string;
}

export interface Module {
  name: string;
  doc: Text;
  /** What the IR was compiled from. */
  source?: SourceFile;
  /** The example that this is, until it is edited. */
  example?: string;
}

export interface ObjectFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Objects {
  files: ObjectFile[];
  example?: string;
}

export interface Session {
  module?: Module;
  objects?: Objects;
  settings?: Partial<Settings>;
}

export const module = signal<Module>({ name: "input.ll", doc: Text.empty });
export const objects = signal<Objects>({ files: [] });

/** Counts the modules that have been opened, so that a view can tell another module from an edit. */
export const opened = signal(0);

export const docOf = (text: string) => Text.of(text.split(text.includes("\r") ? /\r\n?|\n/ : "\n"));

const texts = new WeakMap<Text, string>();

export function textOf(doc: Text): string {
  const text = texts.get(doc) ?? doc.toString();
  texts.set(doc, text);
  return text;
}

export const isBlank = (doc: Text) => doc.length < 1000 && textOf(doc).trim() === "";

export const ownsModule = () => !module.value.example && !isBlank(module.value.doc);
export const ownsObjects = () => !objects.value.example && objects.value.files.length > 0;

export const problems = signal<Diagnostic[]>([]);

/** Lines to point out, in the IR and in the source. The main one is scrolled to. */
export interface Marks {
  main: number;
  others?: number[];
  location?: Position;
}

export const marks = signal<Marks>();

export const sourceMarks = computed((): Marks | undefined => {
  const location = marks.value?.location;
  return location && baseName(location.file) === module.value.source?.name ? { main: location.line } : undefined;
});

export interface Notice {
  kind: "info" | "error";
  text: string;
  undo?: () => void;
  /** A text for the user to copy by hand. */
  copy?: string;
}

export const notice = signal<Notice>();

export const complain = (text: string) => void (notice.value = { kind: "error", text });

export function apply(session: Session): void {
  batch(() => {
    if (session.module) {
      module.value = session.module;
      opened.value++;
      marks.value = undefined;
      problems.value = [];
    }
    if (session.objects) objects.value = session.objects;
    applySettings(session.settings ?? {});
    notice.value = undefined;
  });
}

/** Applies a session, and offers to undo that if it replaces the user's own input, or if `always`. */
export function replace(session: Session, what: string, always = false): void {
  const before = {
    module: session.module && module.value,
    objects: session.objects && objects.value,
    settings: currentSettings(),
  };
  const loses = (session.module && ownsModule()) || (session.objects && ownsObjects());
  apply(session);
  if (loses || always) notice.value = { kind: "info", text: what, undo: () => apply(before) };
}

/** Choices that name parts of a module, and so mean nothing for the next. */
export const noChoices: Partial<Settings> = { step: 0, compared: "", coroutine: "", function: "", blocks: [] };
