import type { TenonWorker } from "tenon/worker";

const known = new Map<string, string>();
const mostKnown = 200_000;

/** Spells names as their source does. The worker is asked only about mangled names that are new. */
export async function demangle(tenon: TenonWorker, names: string[]): Promise<string[]> {
  if (known.size > mostKnown) known.clear();
  const unknown = [...new Set(names.filter((name) => /^_[ZR]/.test(name) && !known.has(name)))];
  if (unknown.length > 0) (await tenon.demangle(unknown)).forEach((spelled, i) => known.set(unknown[i] ?? "", spelled));
  return names.map((name) => known.get(name) ?? name);
}
