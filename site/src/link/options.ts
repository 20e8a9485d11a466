// Reads the fields of the link form, for Tenon and for the command.

import type { LinkOptions } from "tenon/worker";
import { command, fileArgument } from "../format";
import { isOnDisk } from "../session/disk";
import { type Command, downloadName } from "../session/output";
import { type Settings, settings } from "../session/settings";
import type { Objects } from "../session/state";

export const fieldTitles = { base: "Base address", entry: "Entry symbol", define: "Fixed symbols", keep: "Keep" };

export type LinkForm = Pick<Settings, keyof typeof fieldTitles | "format">;

export const outputName = (format: string) => (format === "bin" ? "image.bin" : "a.out");

const wordsOf = (list: string) =>
  list
    .replace(/\s*=\s*/g, "=")
    .split(/[\s,]+/)
    .filter(Boolean);

export const keepToo = (name: string) => (settings.keep.value = [...new Set([...wordsOf(settings.keep.value), name])].join(", "));

function readAddress(field: string, text: string): string {
  if (/^(0x[0-9a-f]+|\d+)$/i.test(text) && BigInt(text) < 2n ** 64n) return text;
  throw new Error(`${field}: “${text}” is not an address such as 0x400000.`);
}

function readDefinition(text: string): [symbol: string, address: string] {
  const at = text.lastIndexOf("=");
  if (at < 1) throw new Error(`${fieldTitles.define}: each is written as NAME=ADDRESS, and “${text}” is not.`);
  return [text.slice(0, at), readAddress(`${fieldTitles.define}, ${text.slice(0, at)}`, text.slice(at + 1))];
}

/** It throws an error that names the field at fault. */
export const readOptions = ({ base, entry, define, keep, format }: LinkForm): LinkOptions => ({
  base: base.trim() === "" ? undefined : readAddress(fieldTitles.base, base.trim()),
  entry: entry.trim() || undefined,
  define: Object.fromEntries(wordsOf(define).map(readDefinition)),
  keep: wordsOf(keep),
  format,
});

export function linkCommand({ files, example }: Objects, { base, entry, define, keep, format }: LinkForm): Command {
  const inputs = files.map(({ name, bytes: content, stamp }) => {
    const isMissing = !isOnDisk(name, stamp);
    return { name: isMissing ? downloadName(name, content, example !== undefined) : name, content, isMissing };
  });
  const line = command(
    "tenon",
    "link",
    base.trim() !== "" && `--base=${base.trim()}`,
    entry.trim() !== "" && `--entry=${entry.trim()}`,
    ...wordsOf(define).map((each) => `--define=${each}`),
    ...wordsOf(keep).map((each) => `--keep=${each}`),
    format === "bin" && "--format=bin",
    "-o",
    outputName(format),
    ...inputs.map((input) => fileArgument(input.name)),
  );
  return { line, missing: inputs.filter((input) => input.isMissing) };
}
