// Hands results to the user, as files or on the clipboard, and says what failed.

import { fileArgument, messageOf, stem } from "../format";
import { isCancellation } from "../work";
import { complain, inform, type Module, module, notice, textOf } from "./state";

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
      inform(`Copied ${what}.`);
    } catch {
      notice.value = { kind: "info", text: `The browser did not allow copying. Here is ${what}:`, copy: await text };
    }
  });
}

/** FNV-1a, cut to six digits. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 8).toString(16).padStart(6, "0");
}

/** Browsers change these characters in the name of a download, which a command would then not find. */
export const downloadable = (name: string) => name.replace(/[^\p{L}\p{N}_+.-]|^\./gu, "_");

/**
 * The name under which a module is downloaded. Unless the text is a file's, the name has its digest,
 * so that a command cannot read an older version of it by mistake.
 */
function downloadName({ name, doc, edits, file, example }: Module): string {
  return downloadable(example || (file && !edits) ? name : `${stem(name)}-${digest(textOf(doc))}.ll`);
}

export const downloadModule = (shown: Module = module.value) => download(downloadName(shown), textOf(shown.doc));

/** A command for a POSIX shell, and the files that it reads and the user does not have. */
export interface Command {
  line: string;
  missing: { name: string; content: BlobPart }[];
}

/** Returns a command that reads the editor's module. `spell` is given the argument that names it. */
export function moduleCommand(spell: (input: string) => string): Command {
  const { file, edits, doc } = module.value;
  if (file && !edits) return { line: spell(fileArgument(file)), missing: [] };
  const name = downloadName(module.value);
  return { line: spell(fileArgument(name)), missing: [{ name, content: textOf(doc) }] };
}

export async function copyCommand({ line, missing }: Command): Promise<void> {
  await copy("the command", line);
  if (missing.length === 0 || notice.value?.kind !== "info") return;
  const names = missing.map((file) => file.name).join(" and ");
  notice.value = {
    ...notice.value,
    text: `${notice.value.copy ? "Copy the command from here" : "Copied the command"}. It reads ${names}, which you must download first.`,
    action: { label: "Download for the command", run: () => missing.forEach((file) => download(file.name, file.content)) },
  };
}
