// How numbers, places and commands are spelled.

import type { Position } from "tenon/worker";

const grouped = new Intl.NumberFormat("en");

export const number = (n: number) => grouped.format(n);

export const count = (n: number, noun: string) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const mebibytes = (bytes: number) => `${number(Math.ceil((bytes / 2 ** 20) * 10) / 10)} MiB`;

export const byteSize = (bytes: number) =>
  bytes < 10_000 ? `${number(bytes)} B` : bytes < 2 ** 20 ? `${number(Math.round(bytes / 1024))} KiB` : mebibytes(bytes);

/** A change in size, with its sign. */
export const growth = (bytes: number) => `${bytes < 0 ? "−" : "+"}${number(Math.abs(bytes))} B`;

/** A moment: its time if it was today, and otherwise its date. */
export function age(time: number): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  return new Date(time).toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

export const milliseconds = (ms: number) => `${ms < 10 ? ms.toFixed(1) : number(Math.round(ms))} ms`;

export const baseName = (path: string) => path.replace(/^.*[/\\]/, "");

export const stem = (name: string) => name.replace(/\.[^.]*$/, "");

/** A line of the source program, or else of the IR. */
export function place({ location, line = 0 }: { location: Position; line?: number }): string {
  if (location.line > 0) return `${baseName(location.file)}:${location.line}`;
  return line > 0 ? `IR line ${line}` : "";
}

export const clip = (text: string, most: number) => (text.length > most ? `${text.slice(0, Math.max(0, most - 1))}…` : text);

/** A file as an argument, which no program takes for a flag. */
export const fileArgument = (name: string) => (name.startsWith("-") ? `./${name}` : name);

/** A command for a POSIX shell. */
export const command = (...words: (string | false)[]) =>
  words
    .filter((word) => word !== false)
    .map((word) => (/^[\w.,=+:@%/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
