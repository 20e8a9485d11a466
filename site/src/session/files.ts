// Opens files by what they hold, and hands results back as files or to the clipboard.

import { maxInputSize, TenonError } from "tenon/worker";
import { mebibytes, messageOf, stem } from "../format";
import { isCancellation, nextTask, run } from "../work";
import { settings } from "./settings";
import {
  apply,
  complain,
  docOf,
  maxModuleSize,
  noChoices,
  notice,
  type ObjectFile,
  objects,
  ownsObjects,
  replace,
} from "./state";

async function isObject(file: File): Promise<boolean> {
  const start = await file.slice(0, 8).text();
  return ["\x7fELF", "!<arch>\n", "!<thin>\n"].some((magic) => start.startsWith(magic));
}

async function addObjects(files: File[]): Promise<void> {
  const kept = ownsObjects() ? objects.value.files : [];
  const isReplaced = (old: ObjectFile) => files.some((file) => file.name === old.name);
  const size =
    files.reduce((sum, file) => sum + file.size, 0) +
    kept.reduce((sum, old) => sum + (isReplaced(old) ? 0 : old.bytes.length), 0);
  if (size > maxInputSize) {
    throw new Error(
      `These files come to ${mebibytes(size)}, and the page links at most ${mebibytes(maxInputSize)}. The tenon command takes more.`,
    );
  }
  const added = await Promise.all(
    files.map(async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) })),
  );
  // A file that is opened again takes its old place in the order.
  const updated = kept.map((old) => added.find((file) => file.name === old.name) ?? old);
  apply({ objects: { files: [...updated, ...added.filter((file) => !updated.includes(file))] }, settings: { view: "link" } });
}

/** Returns a file's text if it is meant to be IR, however faulty, so that its errors can be mended in the editor. */
function asText(name: string, bytes: Uint8Array): string | undefined {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    const meant = /\.ll$/i.test(name) || /^(define|declare) .*@|^target (triple|datalayout) =/m.test(text);
    return meant && !text.includes("\0") ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Has Tenon print what is not plain text: bitcode, or IR with bytes that are not UTF-8. */
async function print(name: string, bytes: Uint8Array): Promise<string> {
  try {
    return await run(`Reading ${name}`, async (tenon) => (await tenon.opt(bytes, { name, disableVerify: true })).text);
  } catch (cause) {
    if (!(cause instanceof TenonError)) throw cause;
    const { line, message } = cause.diagnostics[0] ?? { line: 0, message: "" };
    // A syntax error in a file that was never IR would only confuse, but Tenon's guess at what it is helps.
    const detail = line === 0 ? message : /\nnote: (.*)/.exec(message)?.[1];
    throw new Error(`${name} was not opened: ${detail ?? "it is not LLVM IR, bitcode, an ELF object or an archive"}.`, { cause });
  }
}

async function openModule(file: File): Promise<void> {
  const refuse = (size: number, form: string) =>
    new Error(
      `${file.name} is ${mebibytes(size)}${form}, and the editor takes at most ${mebibytes(maxModuleSize)}. The tenon command takes more.`,
    );
  if (file.size > maxModuleSize) throw refuse(file.size, "");
  if (file.size === 0) throw new Error(`${file.name} was not opened: it is empty.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const own = asText(file.name, bytes);
  const text = own ?? (await print(file.name, bytes));
  if (text.length > maxModuleSize) throw refuse(text.length, " as text");
  await nextTask(); // decoding and splitting a large text should not hold the page together
  const view = settings.view.value === "link" ? "workbench" : settings.view.value;
  const name = own === undefined ? `${stem(file.name)}.ll` : file.name;
  replace({ module: { name, doc: docOf(text) }, settings: { ...noChoices, view } }, `Opened ${file.name}.`);
}

export async function openFiles(files: File[]): Promise<void> {
  await reporting(async () => {
    const linkable = await Promise.all(files.map(isObject));
    const other = files[linkable.indexOf(false)];
    if (!other) await addObjects(files);
    else if (files.length === 1) await openModule(other);
    else
      throw new Error(
        `Nothing was opened: ${other.name} is not an ELF object or an archive, and IR is opened one file at a time.`,
      );
  });
}

export function chooseFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => input.files?.length && void openFiles([...input.files]);
  input.click();
}

/** Does something that the user asked for, and shows its failure. */
export async function reporting(action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!isCancellation(error)) complain(messageOf(error));
  }
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Copies a text, which may still be in the making: Safari lets only the click itself start a copy. */
export async function copy(what: string, text: string | Promise<string>): Promise<void> {
  await reporting(async () => {
    try {
      const blob = Promise.resolve(text).then((made) => new Blob([made], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
      notice.value = { kind: "info", text: `Copied ${what}.` };
    } catch {
      notice.value = { kind: "info", text: `The browser did not allow copying. Here is ${what}:`, copy: await text };
    }
  });
}
