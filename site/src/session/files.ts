// Opens files by what they hold.

import { maxInputSize, TenonError } from "tenon/worker";
import { mebibytes, stem } from "../format";
import { nextTask, run } from "../work";
import { stampFile } from "./disk";
import { beginOpening, open, show, showBeside } from "./documents";
import { reporting } from "./output";
import { moduleView, noChoices, settings } from "./settings";
import {
  docOf,
  inform,
  isOwn,
  maxModuleSize,
  module,
  newModule,
  newObjects,
  notice,
  type ObjectFile,
  objects,
  type SourceFile,
  textOf,
} from "./state";

const elfStarts = /^(7f454c46|213c(61726368|7468696e)3e0a)/;

/** The objects of other systems, by their first bytes. */
const foreignObjects = {
  "a Mach-O object": /^(c[ef]faedfe|cafebabe)/,
  "a COFF object": /^(6486|64aa|4c01|c401)/,
  "a Windows executable": /^4d5a..00/,
  "a WebAssembly object": /^0061736d/,
};

const sourceName = /\.(c|cc|cpp|cxx|c\+\+|cppm|h|hh|hpp|hxx|inl|ipp|m|mm|rs|jl|zig|swift)$/i;

async function kindOf(file: File): Promise<"object" | "source" | "module"> {
  const start = Array.from(new Uint8Array(await file.slice(0, 8).arrayBuffer()), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  if (elfStarts.test(start)) return "object";
  const foreign = Object.entries(foreignObjects).find(([, pattern]) => pattern.test(start))?.[0];
  if (foreign)
    throw new Error(
      `${file.name} was not opened: it is ${foreign}, and the page links only ELF. Compile with --target=x86_64-linux-gnu, or with -S -emit-llvm for IR.`,
    );
  return sourceName.test(file.name) ? "source" : "module";
}

/** Reads objects. If two have the same name, as from different folders, the second is renamed. */
async function readObjects(files: File[]): Promise<ObjectFile[]> {
  const read: ObjectFile[] = [];
  for (const file of files) {
    let name = file.name;
    for (let n = 2; read.some((other) => other.name === name); n++) name = file.name.replace(/(\.[^.]*)?$/, `-${n}$1`);
    read.push({ name, bytes: new Uint8Array(await file.arrayBuffer()), stamp: name === file.name ? stampFile(name) : undefined });
  }
  return read;
}

async function addObjects(files: File[], overtaken: AbortSignal): Promise<void> {
  const keptFiles = () => (isOwn(objects.value) ? objects.value.files : []);
  const size = [
    ...files.map((file) => file.size),
    ...keptFiles().map((old) => (files.some((file) => file.name === old.name) ? 0 : old.bytes.length)),
  ].reduce((sum, each) => sum + each);
  if (size > maxInputSize) {
    throw new Error(
      `These files come to ${mebibytes(size)}, and the page links at most ${mebibytes(maxInputSize)}. The tenon command takes more.`,
    );
  }
  const added = await readObjects(files);
  const kept = keptFiles();
  // A file that is opened again takes its old place in the order.
  const updated = kept.map((old) => added.find((file) => file.name === old.name) ?? old);
  const all = [...updated, ...added.filter((file) => !updated.includes(file))];
  const replaced = kept.filter((old, i) => indexedDB.cmp(old.bytes, updated[i]?.bytes) !== 0).map((old) => old.name);
  const isNew = kept.length === 0 || replaced.length > 0;
  const document = isNew ? newObjects({ files: all }) : { ...objects.value, files: all };
  // Objects add to those that are there, so a later request does not cancel them. It does keep its view.
  const view = overtaken.aborted ? undefined : "link";
  showBeside({ documents: [document], settings: { view } }, `Replaced ${replaced.join(", ")}.`);
}

const encodingOf = (bytes: Uint8Array) =>
  ({ "255,254": "utf-16le", "254,255": "utf-16be" })[bytes.subarray(0, 2).join()] ?? "utf-8";

/** Returns a file's text if it is meant to be IR, however faulty, so that its errors can be mended in the editor. */
function asText(name: string, bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    const meant = /\.ll$/i.test(name) || /^(define|declare) .*@|^target (triple|datalayout) =/m.test(text);
    return meant && !text.includes("\0") ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Has Tenon print what is not plain text: bitcode, or IR with bytes that are not UTF-8. */
async function print(name: string, bytes: Uint8Array, unwanted: AbortSignal): Promise<string> {
  try {
    return await run(`Reading ${name}`, async (tenon) => (await tenon.opt(bytes, { name, disableVerify: true })).text, unwanted);
  } catch (cause) {
    if (!(cause instanceof TenonError)) throw cause;
    const { line, message } = cause.diagnostics[0] ?? { line: 0, message: "" };
    // A syntax error in a file that was never IR would only confuse, but Tenon's guess at what it is helps.
    const detail = line === 0 ? message : /\nnote: (.*)/.exec(message)?.[1];
    throw new Error(`${name} was not opened: ${detail ?? "it is not LLVM IR, bitcode, an ELF object or an archive"}.`, { cause });
  }
}

function checkSize(name: string, size: number, form = ""): void {
  if (size > maxModuleSize) {
    throw new Error(
      `${name} is ${mebibytes(size)}${form}, and the editor takes at most ${mebibytes(maxModuleSize)}. The tenon command takes more.`,
    );
  }
}

async function readSource(file: File): Promise<SourceFile> {
  checkSize(file.name, file.size);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, doc: docOf(new TextDecoder(encodingOf(bytes)).decode(bytes).trimEnd()) };
}

async function openModule(file: File, sources: SourceFile[], unwanted: AbortSignal): Promise<void> {
  checkSize(file.name, file.size);
  if (file.size === 0) throw new Error(`${file.name} was not opened: it is empty.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const own = asText(file.name, bytes);
  const text = own ?? (await print(file.name, bytes, unwanted));
  checkSize(file.name, text.length, " as text");
  if (text.length > 2 ** 20) await nextTask(); // decoding and splitting a large text should not hold the page together
  const document = newModule({
    name: own === undefined ? `${stem(file.name)}.ll` : file.name,
    doc: docOf(text),
    file: { name: file.name, stamp: encodingOf(bytes) === "utf-8" ? stampFile(file.name) : undefined },
    sources,
    earlier: isOwn(module.value) ? module.value.id : undefined,
  });
  const view = moduleView(settings.view.value);
  await open({ documents: [document], settings: { ...noChoices, view } }, `Opened ${file.name}.`, unwanted);
}

/** Puts source files beside the open module, if it was compiled from them. */
function addSources(added: SourceFile[]): void {
  const shown = module.value;
  const stranger = added.find((source) => !isOwn(shown) || !textOf(shown.doc).includes(`${source.name}"`));
  if (stranger) {
    throw new Error(
      `${stranger.name} was not opened: it is source code, and the editor has no IR of yours that names it. ` +
        "Make the IR with the command in the status bar, and open the two together.",
    );
  }
  const sources = [...added, ...shown.sources.filter((old) => !added.some((source) => source.name === old.name))];
  show({ documents: [{ ...shown, sources }], settings: { view: moduleView(settings.view.value) } });
  inform(`Showing ${added.map((source) => source.name).join(", ")} beside the IR.`);
}

export async function openFiles(files: File[]): Promise<void> {
  const unwanted = beginOpening();
  notice.value = undefined;
  await reporting(async () => {
    const kinds = await Promise.all(files.map(kindOf));
    const [linked = [], modules = [], sources = []] = ["object", "module", "source"].map((kind) =>
      files.filter((_, i) => kinds[i] === kind),
    );
    if (linked.length === files.length) return addObjects(linked, unwanted);
    if (linked.length > 0 || modules.length > 1)
      throw new Error(
        "Nothing was opened. Open one IR file at a time, with its source if you like, or else objects and archives.",
      );
    const read = await Promise.all(sources.map(readSource));
    unwanted.throwIfAborted();
    return modules[0] ? openModule(modules[0], read, unwanted) : addSources(read);
  });
}

export function chooseFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => input.files?.length && void openFiles([...input.files]);
  input.click();
}
