// Remembers which of the user's files this tab last opened under each name. A command may name a file only if
// the document still holds that version: an older build of server.ll is no longer what the disk has.

import { uniqueName } from "./state";

const keyOf = (name: string) => `tenon-file ${name}`;

/** Notes that a file has just been read, and returns a stamp for that version of it. */
export function stampFile(name: string): string | undefined {
  const stamp = uniqueName();
  try {
    sessionStorage.setItem(keyOf(name), stamp);
    return stamp;
  } catch {
    return undefined; // commands then ask for a download
  }
}

export function isOnDisk(name: string, stamp?: string): boolean {
  try {
    return sessionStorage.getItem(keyOf(name)) === stamp;
  } catch {
    return false;
  }
}
