// The examples, which examples/page/generate.sh makes.

import { baseName, messageOf } from "../format";
import { defaults, settings, type View } from "./settings";
import { apply, complain, docOf, module, noChoices, objects, replace, type Session } from "./state";

const urls = import.meta.glob<string>("../../../examples/page/generated/**", { eager: true, query: "?url", import: "default" });
const sources = import.meta.glob<string>("../../../examples/page/sources/*.{c,cpp,rs,jl}", {
  eager: true,
  query: "?raw",
  import: "default",
});

export interface Example {
  /** The source file, or for the link view the folder of objects. */
  id: string;
  title: string;
  view: View;
  passes?: string;
}

export const examples: [Example, ...Example[]] = [
  { id: "server.cpp", title: "C++ request handler", view: "frames", passes: "coro" },
  { id: "generator.cpp", title: "C++ generators", view: "frames", passes: "coro" },
  { id: "checksum.c", title: "C loop and error path", view: "regions", passes: "hotcoldsplit,loop-extract" },
  { id: "histogram.rs", title: "Rust bounds check", view: "regions", passes: "loop-extract" },
  { id: "particles.jl", title: "Julia mutable structs", view: "allocs", passes: "alloc-opt" },
  { id: "buffers.c", title: "C malloc and free", view: "allocs", passes: "heap-to-stack" },
  { id: "x86_64", title: "x86-64 program and library", view: "link" },
  { id: "aarch64", title: "AArch64 program and library", view: "link" },
  { id: "armv7a", title: "ARM program and library", view: "link" },
];

async function fetchGenerated(path: string): Promise<Response> {
  const response = await fetch(urls[`../../../examples/page/generated/${path}`] ?? path);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response;
}

async function sessionOf({ id, view, passes }: Example): Promise<Session> {
  if (view === "link") {
    const read = async (path: string) => ({
      name: baseName(path),
      bytes: new Uint8Array(await (await fetchGenerated(path)).arrayBuffer()),
    });
    const { base, entry, define, format } = defaults;
    const files = await Promise.all([read(`${id}/greet.o`), read(`${id}/libtiny.a`)]);
    return { objects: { files, example: id }, settings: { base, entry, define, format } };
  }
  const name = id.replace(/\.\w+$/, ".ll");
  const source = { name: id, text: sources[`../../../examples/page/sources/${id}`] ?? "" };
  return {
    module: { name, doc: docOf(await (await fetchGenerated(name)).text()), source, example: id },
    settings: { ...noChoices, passes },
  };
}

let latestRequest = 0;

/** Returns nothing if the example cannot be had, or if the user has asked for something else meanwhile. */
async function request(example: Example): Promise<Session | undefined> {
  const number = ++latestRequest;
  try {
    const session = await sessionOf(example);
    return number === latestRequest ? session : undefined;
  } catch (error) {
    complain(`The example could not be loaded: ${messageOf(error)}`);
    return undefined;
  }
}

/** Opens an example in its own view. The workbench suits any module, and so stays. */
export async function openExample(example: Example): Promise<void> {
  const session = await request(example);
  const view = settings.view.value === "workbench" && example.view !== "link" ? "workbench" : example.view;
  if (session) replace({ ...session, settings: { ...session.settings, view } }, `Opened the example “${example.title}”.`);
}

export const firstExample = (view: View) => examples.find((example) => example.view === view) ?? examples[0];

/** Says whether a view has nothing to show but an example that was made for another. */
function needsExample(view: View): boolean {
  if (view === "link") return objects.value.files.length === 0;
  const current = examples.find((example) => example.id === module.value.example);
  return current !== undefined && view !== "workbench" && current.view !== view;
}

/** Shows a view. The user's own input stays, and an untouched example gives way to the view's own. */
export async function showView(view: View): Promise<void> {
  const number = ++latestRequest;
  if (needsExample(view)) {
    const session = await request(firstExample(view));
    if (latestRequest !== number + 1) return;
    if (session && needsExample(view)) apply({ ...session, settings: { ...session.settings, view } });
  }
  settings.view.value = view;
}
