// Hands results to the user, as files or on the clipboard, and says what failed.

import { count, fileArgument, messageOf } from "../format";
import { isCancellation } from "../work";
import { isOnDisk } from "./disk";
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
function digest(content: string | Uint8Array): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < content.length; i++)
    hash = Math.imul(hash ^ (typeof content === "string" ? content.charCodeAt(i) : (content[i] ?? 0)), 0x01000193);
  return (hash >>> 8).toString(16).padStart(6, "0");
}

/**
 * The name under which a command's input is downloaded. Unless it is an example, the name has a digest, so that the
 * command cannot read another version by mistake. It has no character that a browser would change when saving.
 */
export function downloadName(name: string, content: string | Uint8Array, isExample: boolean): string {
  return isExample ? name : name.replace(/[^\p{L}\p{N}_+.-]|^\./gu, "_").replace(/(\.[^.]*)?$/, `-${digest(content)}$1`);
}

function moduleFile({ name, doc, example }: Module) {
  return { name: downloadName(name, textOf(doc), example !== undefined), content: textOf(doc) };
}

export function downloadModule(): void {
  const { name, content } = moduleFile(module.value);
  download(name, content);
}

/** A command for a POSIX shell, and the files that it reads and the user does not have. */
export interface Command {
  line: string;
  missing: { name: string; content: BlobPart }[];
}

/** Returns a command that reads the editor's module. `spell` is given the argument that names it. */
export function moduleCommand(spell: (input: string) => string): Command {
  const { file, edits } = module.value;
  if (file && !edits && isOnDisk(file.name, file.stamp)) return { line: spell(fileArgument(file.name)), missing: [] };
  const input = moduleFile(module.value);
  return { line: spell(fileArgument(input.name)), missing: [input] };
}

export async function copyCommand({ line, missing }: Command): Promise<void> {
  await copy("the command", line);
  if (missing.length === 0 || notice.value?.kind !== "info") return;
  const names = missing.length > 3 ? count(missing.length, "file") : missing.map((file) => file.name).join(" and ");
  notice.value = {
    ...notice.value,
    text: `${notice.value.copy ? "Copy the command from here" : "Copied the command"}. It reads ${names}, which you must download first.`,
    action: { label: "Download for the command", run: () => missing.forEach((file) => download(file.name, file.content)) },
  };
}
