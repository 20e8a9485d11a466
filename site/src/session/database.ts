// The records in IndexedDB. docs/page.md describes them, and those of any release must go on opening.
//
// No tab ever writes over another's work. A change adds a revision under a new key, and deletes the one
// that the tab last saw. If two tabs edit the same revision, both results stay, as two documents.

import { createStore, get, getMany, promisifyRequest, type UseStore } from "idb-keyval";

const database = createStore("tenon-documents", "records-1");

// Writing a file that was just opened would slow its first result, so it waits, and all that follows keeps its order.
const largeRecord = 2 ** 16;
const largeDelayMs = 400;
let delay: Promise<unknown> = Promise.resolve();

const store: UseStore = (mode, use) => delay.then(() => database(mode, use));

const isLarge = (value: unknown) => (typeof value === "string" || value instanceof Uint8Array) && value.length > largeRecord;

/** One state of a document. It is small: texts and files are records of their own, which it names. */
export interface Revision {
  key: string;
  id: string;
  time: number;
  title?: string;
  example?: string;
  /** What the Recent list says about it. Examples and empty documents are not listed. */
  listing?: { name: string; hint: string; size: number };
  module?: {
    name: string;
    file?: { name: string; stamp?: string };
    earlier?: string;
    /** The key of the text as it was opened, in which `edits` count their positions. */
    content: string;
    edits?: { from: number; to: number; insert: string }[];
    sources: { name: string; content: string }[];
  };
  files?: { name: string; stamp?: string; content: string }[];
}

export const revisionKey = (name: string) => `revision ${name}`;
export const contentKey = (name: string) => `content ${name}`;
export const settingsKey = (revision: string) => `settings ${revision}`;

const allOf = (kind: string) => IDBKeyRange.bound(`${kind} `, `${kind}!`);

const contentsOf = ({ module, files = [] }: Revision) =>
  [...(module ? [module, ...module.sources] : []), ...files].map((part) => part.content);

/** Changes that are made all together or not at all. */
export interface Write {
  put: [key: string, value: unknown][];
  remove: string[];
}

// A page that is closed or reloaded takes its open transactions with it. So on the way out they are
// copied to localStorage, which is synchronous, and the next page to load makes them again.
const journalPrefix = "tenon-unfinished ";
const journal = journalPrefix + Math.random().toString(36).slice(2);
const unfinished = new Set<Write>();

// localStorage holds about five million characters.
const longestJournalled = 2 ** 20;

const fitsJournal = ([, value]: Write["put"][number]) =>
  !(value instanceof Uint8Array) && !(typeof value === "string" && value.length > longestJournalled);

/** Copies the unfinished writes to localStorage, and says whether all of them are safe there. */
export function writeJournal(): boolean {
  if (unfinished.size === 0) return true;
  const writes = [...unfinished];
  try {
    localStorage.setItem(journal, JSON.stringify(writes.map(({ put, remove }) => ({ put: put.filter(fitsJournal), remove }))));
    return writes.every(({ put }) => put.every(fitsJournal));
  } catch {
    return false;
  }
}

/** Says whether a write has, or the database has, all contents of the revisions that it adds. */
async function isComplete({ put }: Write): Promise<boolean> {
  const own = new Set(put.map(([key]) => key));
  const revisions = put.flatMap(([key, value]) => (key.startsWith(revisionKey("")) ? [value as Revision] : []));
  const needed = revisions.flatMap(contentsOf).filter((key) => !own.has(key));
  return (await write({ put: [], remove: [] }, needed)).length === 0;
}

/** Makes the writes that earlier pages left unfinished. One that lost a large file is dropped, so that the older revision stays. */
export async function replayJournals(): Promise<void> {
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(journalPrefix))) {
    for (const each of JSON.parse(localStorage.getItem(name) ?? "[]") as Write[]) if (await isComplete(each)) await write(each);
    localStorage.removeItem(name);
  }
}

/** Makes a write, and returns those of the `needed` keys that have no record. */
export async function write(changes: Write, needed: string[] = []): Promise<string[]> {
  unfinished.add(changes);
  if (changes.put.some(([, value]) => isLarge(value))) delay = new Promise((resolve) => setTimeout(resolve, largeDelayMs));
  try {
    return await store("readwrite", async (records) => {
      for (const [key, value] of changes.put) records.put(value, key);
      for (const key of changes.remove) records.delete(key);
      const found = needed.map((key) => records.getKey(key));
      // Without this, the write waits for a turn of the page, which a reload may not leave it.
      records.transaction.commit();
      await promisifyRequest(records.transaction);
      return needed.filter((_, i) => found[i]?.result === undefined);
    });
  } finally {
    unfinished.delete(changes);
    if (unfinished.size === 0) localStorage.removeItem(journal);
  }
}

const newestFirst = (revisions: Revision[]) => revisions.sort((a, b) => b.time - a.time);

const revisionsIn = async (records: IDBObjectStore) =>
  newestFirst(await promisifyRequest(records.getAll(allOf("revision")) as IDBRequest<Revision[]>));

/** Returns every revision, the newest first. */
export const readRevisions = () => store("readonly", revisionsIn);

export const readSettingsOf = (revision: Revision) => get<unknown>(settingsKey(revision.key), store);

/** Returns the texts and files of a revision, by key. */
export async function readContents(revision: Revision): Promise<Map<string, unknown>> {
  const keys = contentsOf(revision);
  const values = await getMany<unknown>(keys, store);
  return new Map(keys.map((key, i) => [key, values[i]]));
}

// Other tabs may be showing some of them, and would want them back after a reload.
const keptUnlisted = 40;

/** Deletes the older unlisted revisions, and the records that no revision needs. */
export const collectGarbage = () =>
  store("readwrite", async (records) => {
    const revisions = await revisionsIn(records);
    const old = new Set(revisions.filter((revision) => !revision.listing).slice(keptUnlisted));
    const live = new Set(
      revisions.flatMap((each) => (old.has(each) ? [] : [each.key, settingsKey(each.key), ...contentsOf(each)])),
    );
    for (const key of await promisifyRequest(records.getAllKeys())) if (!live.has(key as string)) records.delete(key);
    await promisifyRequest(records.transaction);
  });
