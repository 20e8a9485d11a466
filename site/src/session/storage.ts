// Keeps each tab's session in IndexedDB, so that a reload loses nothing. A new tab starts from the latest.

import { effect } from "@preact/signals";
import { createStore, delMany, get, keys, promisifyRequest } from "idb-keyval";
import { currentSettings, readSettings } from "./settings";
import { complain, docOf, type Module, module, type Objects, objects, type Session, textOf } from "./state";

const store = createStore("tenon", "sessions-1");
const parts = ["settings", "module", "objects"] as const;
type Part = (typeof parts)[number];
type StoredModule = Omit<Module, "doc"> & { text: string };

// Every load writes under a new name, since a duplicated tab inherits the name of its original.
const own = `${Date.now()}-${Math.random().toString(36).slice(2)}`;

const keptSessions = 20;
// A module this large takes long enough to copy that it is saved only in a pause of the typing.
const largeModule = 2 ** 20;
const pauseMs = 400;

const key = (session: string, part: Part) => `${session} ${part}`;

export async function restore(): Promise<Session | undefined> {
  const from = sessionStorage.getItem("tenon-session") ?? localStorage.getItem("tenon-session");
  if (from === null) return undefined;
  const [settings, stored, files] = await Promise.all([
    get<unknown>(key(from, "settings"), store),
    get<StoredModule>(key(from, "module"), store),
    get<Objects>(key(from, "objects"), store),
  ]);
  if (!stored) return undefined;
  const { text, ...rest } = stored;
  return { settings: readSettings(settings), module: { ...rest, doc: docOf(text) }, objects: files };
}

const values: Record<Part, () => unknown> = {
  settings: currentSettings,
  module: (): StoredModule => {
    const { doc, ...rest } = module.value;
    return { ...rest, text: textOf(doc) };
  },
  objects: () => objects.value,
};

const unsaved = new Set<Part>();
let timer: number | undefined;
let warned = false;

async function save(): Promise<void> {
  if (unsaved.size === 0) return;
  try {
    await store("readwrite", (records) => {
      for (const part of unsaved) records.put(values[part](), key(own, part));
      unsaved.clear();
      // Without this, the write waits for a turn of the page, which a reload may not leave it.
      records.transaction.commit();
      return promisifyRequest(records.transaction);
    });
    sessionStorage.setItem("tenon-session", own);
    localStorage.setItem("tenon-session", own);
  } catch {
    for (const part of parts) unsaved.add(part);
    if (!warned) complain("This browser is not letting the page save your work, so a reload will lose it.");
    warned = true;
  }
}

function changed(part: Part): void {
  unsaved.add(part);
  clearTimeout(timer);
  if (unsaved.has("module") && module.peek().doc.length > largeModule) timer = window.setTimeout(() => void save(), pauseMs);
  else queueMicrotask(() => void save());
}

/** Deletes the oldest sessions that no open tab holds, apart from the one that this tab came from. */
async function forgetOldSessions(): Promise<void> {
  const { held = [] } = await navigator.locks.query();
  const inUse = new Set([
    ...held.map((lock) => lock.name),
    sessionStorage.getItem("tenon-session"),
    localStorage.getItem("tenon-session"),
  ]);
  const sessions = new Set((await keys<string>(store)).map((name) => name.replace(/ .*/, "")));
  const old = [...sessions]
    .filter((session) => !inUse.has(session))
    .sort()
    .slice(0, -keptSessions);
  await delMany(
    old.flatMap((session) => parts.map((part) => key(session, part))),
    store,
  );
}

export function keepSaving(): void {
  effect(() => void (currentSettings(), changed("settings")));
  module.subscribe(() => changed("module"));
  objects.subscribe(() => changed("objects"));
  addEventListener("beforeunload", () => void save());
  document.addEventListener("visibilitychange", () => void save());
  if ("locks" in navigator) {
    void navigator.locks.request(own, () => new Promise(() => undefined));
    forgetOldSessions().catch((error: unknown) => console.warn("Old sessions were not deleted:", error));
  }
}
