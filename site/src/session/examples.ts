// The examples, which examples/page/generate.sh makes.

import { messageOf } from "../format";
import { beginOpening, type Session, show, showBeside } from "./documents";
import { reporting } from "./output";
import { defaults, noChoices, settings, settingsFor, type View } from "./settings";
import { docOf, module, newModule, newObjects, objects } from "./state";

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
  { id: "primes.ll", title: "Generator in hand-written IR", view: "run", passes: "coro" },
  { id: "fibonacci.cpp", title: "C++ generator for wasm32", view: "run", passes: "coro" },
];

async function fetchGenerated(path: string): Promise<Response> {
  try {
    const response = await fetch(urls[`../../../examples/page/generated/${path}`] ?? path);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return response;
  } catch (cause) {
    throw new Error(`The example could not be loaded: ${messageOf(cause)}`, { cause });
  }
}

const irName = (id: string) => id.replace(/\.\w+$/, ".ll");

export const exampleText = async (id: string) => (await fetchGenerated(irName(id))).text();

export const exampleObjects = (id: string) =>
  Promise.all(
    ["greet.o", "libtiny.a"].map(async (name) => ({
      name,
      bytes: new Uint8Array(await (await fetchGenerated(`${id}/${name}`)).arrayBuffer()),
    })),
  );

/** Returns the session that shows an example in a view. */
export async function loadExample({ id, view: own, passes }: Example, view: View): Promise<Session> {
  if (own === "link") {
    const files = await exampleObjects(id);
    return { documents: [newObjects({ files, example: id })], settings: { ...settingsFor("objects", defaults), view } };
  }
  const name = irName(id);
  const source = sources[`../../../examples/page/sources/${id}`];
  const doc = docOf(await exampleText(id));
  return {
    documents: [newModule({ name, doc, sources: source ? [{ name: id, doc: docOf(source.trimEnd()) }] : [], example: id })],
    settings: { ...noChoices, coroutine: "", optimize: false, passes, view },
  };
}

/** Opens an example in its own view. The workbench suits any module, and so stays. */
export const openExample = (example: Example) =>
  reporting(async () => {
    const unwanted = beginOpening();
    const view = settings.view.value === "workbench" && example.view !== "link" ? "workbench" : example.view;
    const session = await loadExample(example, view);
    if (!unwanted.aborted) showBeside(session, `Opened the example “${example.title}”.`);
  });

export const firstExample = (view: View) => examples.find((example) => example.view === view) ?? examples[0];

/** Says whether a view has nothing to show but an example that was made for another. */
function needsExample(view: View): boolean {
  if (view === "link") return objects.value.id === "";
  const current = examples.find((example) => example.id === module.value.example);
  return current !== undefined && view !== "workbench" && current.view !== view;
}

let wantedView: View | undefined;

/** Shows a view. The user's own input stays, and an untouched example gives way to the view's own. */
export async function showView(view: View): Promise<void> {
  wantedView = view;
  if (needsExample(view)) {
    const before = [module.value, objects.value];
    await reporting(async () => {
      const session = await loadExample(firstExample(view), view);
      if (wantedView === view && before.includes(module.value) && before.includes(objects.value)) show(session);
    });
  }
  if (wantedView === view) settings.view.value = view;
}
