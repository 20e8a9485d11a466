// What the user has chosen. Share links and saved documents store these by name, so a name must keep its meaning.

import { batch, type Signal, signal } from "@preact/signals";

const choices = {
  view: ["frames", "workbench", "regions", "allocs", "link", "run"],
  display: ["diff", "split", "result"],
  format: ["elf", "bin"],
} as const;

export type View = (typeof choices.view)[number];

export const defaults = {
  view: "frames" as View,

  passes: "coro",
  /** The pass that is shown, from 1, or 0 for all. */
  step: 0,
  display: (matchMedia("(width < 860px)").matches ? "diff" : "split") as (typeof choices.display)[number],
  compared: "",
  hideDebug: true,
  hideUnchanged: true,
  demangle: true,

  /** Use -O1: to run a program, and before frames and allocations are explained. */
  optimize: false,

  coroutine: "",
  toScale: false,

  function: "",
  blocks: [] as string[],
  aggregateArgs: false,

  base: "",
  entry: "",
  define: "",
  keep: "",
  format: "elf" as (typeof choices.format)[number],
};

export type Settings = typeof defaults;

const names = Object.keys(defaults) as (keyof Settings)[];

export const settings = Object.fromEntries(names.map((name) => [name, signal(defaults[name])])) as {
  [K in keyof Settings]: Signal<Settings[K]>;
};

export const currentSettings = () => Object.fromEntries(names.map((name) => [name, settings[name].value])) as Settings;

const linkNames: (keyof Settings)[] = ["base", "entry", "define", "keep", "format"];

/** Returns those of some settings that belong to a kind of document. */
export const settingsFor = (kind: "module" | "objects", all: Partial<Settings>): Partial<Settings> =>
  Object.fromEntries(Object.entries(all).filter(([name]) => linkNames.includes(name as keyof Settings) === (kind === "objects")));

/** Choices that name parts of a module, and so mean nothing for the next. The coroutine stays, for a rebuilt file. */
export const noChoices: Partial<Settings> = { step: 0, compared: "", function: "", blocks: [] };

export const isView = (name: string): name is View => fits("view", name);

/** The view in which to show a module, given the one that is wanted. */
export const moduleView = (view: View): View => (view === "link" ? "workbench" : view);

export function applySettings(chosen: Partial<Settings>): void {
  batch(() => {
    for (const name of names) if (chosen[name] !== undefined) settings[name].value = chosen[name];
  });
}

function fits(name: keyof Settings, value: unknown): boolean {
  if (name in choices) return (choices[name as keyof typeof choices] as readonly unknown[]).includes(value);
  if (name === "blocks") return Array.isArray(value) && value.every((block) => typeof block === "string");
  if (name === "step") return Number.isInteger(value) && (value as number) >= 0;
  return typeof value === typeof defaults[name];
}

/** Reads stored settings. One that is missing or makes no sense takes its default. */
export function readSettings(stored: unknown): Settings {
  const given = Object(stored) as Record<string, unknown>;
  return Object.fromEntries(names.map((name) => [name, fits(name, given[name]) ? given[name] : defaults[name]])) as Settings;
}
