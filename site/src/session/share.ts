// Share links. docs/page.md describes the format, and a link of any version must go on opening.

import { mebibytes, number } from "../format";
import type { Session } from "./documents";
import { readSettings, type Settings } from "./settings";
import { docOf, maxModuleSize, type Module, newModule, newObjects, type Objects, type SourceFile, textOf } from "./state";

const version = 1;

/** Browsers refuse addresses not far past this. */
const maxLinkLength = 1_000_000;

function toBase64(bytes: Uint8Array): string {
  const binary = Array.from({ length: Math.ceil(bytes.length / 8192) }, (_, i) =>
    String.fromCharCode(...bytes.subarray(i * 8192, (i + 1) * 8192)),
  );
  return btoa(binary.join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
}

class TooLarge extends Error {}

/** Sends bytes through a stream, and gives up as soon as more than `limit` come out. */
async function transform(input: BlobPart, stream: GenericTransformStream, limit: number): Promise<Uint8Array<ArrayBuffer>> {
  let size = 0;
  const guard = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output) {
      if ((size += piece.length) > limit) output.error(new TooLarge());
      else output.enqueue(piece);
    },
  });
  try {
    return new Uint8Array(await new Response(new Blob([input]).stream().pipeThrough(stream).pipeThrough(guard)).arrayBuffer());
  } catch (error) {
    throw size > limit ? new TooLarge() : error;
  }
}

/** Returns the fragment for a view's input and all settings. */
export async function encodeLink(settings: Settings, { name, doc, sources }: Module, { files }: Objects): Promise<string> {
  try {
    const ofObjects = settings.view === "link";
    const [source, ...otherSources] = sources.map((file) => ({ name: file.name, text: textOf(file.doc) }));
    if (ofObjects && files.reduce((sum, file) => sum + file.bytes.length, 0) > maxModuleSize / 2) throw new TooLarge();
    const input = ofObjects
      ? { objects: files.map((file) => ({ name: file.name, bytes: toBase64(file.bytes) })) }
      : { module: { name, text: textOf(doc), source, otherSources } };
    const json = new Blob([JSON.stringify({ settings, ...input })]);
    if (json.size > maxModuleSize) throw new TooLarge();
    return `#v${version}.${toBase64(await transform(json, new CompressionStream("deflate"), (maxLinkLength * 3) / 4))}`;
  } catch (cause) {
    if (!(cause instanceof TooLarge)) throw cause;
    throw new Error(
      `This input is too large for a link, which holds ${number(maxLinkLength)} characters. Send the file itself.`,
      { cause },
    );
  }
}

function text(value: unknown): string {
  if (typeof value !== "string") throw new TypeError("not a string");
  return value;
}

interface NamedText {
  name?: unknown;
  text?: unknown;
}

const namedText = (file: NamedText): SourceFile => ({ name: text(file.name), doc: docOf(text(file.text)) });

interface Version1 {
  settings?: unknown;
  module?: NamedText & { source?: NamedText; otherSources?: NamedText[] };
  objects?: { name?: unknown; bytes?: unknown }[];
}

function readVersion1({ settings, module, objects }: Version1): Session {
  if (!module && !objects) throw new TypeError("no input");
  const sources = module?.source ? [module.source, ...(module.otherSources ?? [])].map(namedText) : [];
  const files = objects?.map((file) => ({ name: text(file.name), bytes: fromBase64(text(file.bytes)) }));
  return {
    settings: readSettings(settings),
    documents: [...(module ? [newModule({ ...namedText(module), sources })] : []), ...(files ? [newObjects({ files })] : [])],
  };
}

/** Says whether a fragment is meant as a share link, however broken. */
export const isLink = (fragment: string) => /^#v\d/.test(fragment);

/** Reads a fragment, or throws an error that says what is wrong with it. */
export async function decodeLink(fragment: string): Promise<Session> {
  const [, given = "0", payload = ""] = /^#v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (Number(given) > version)
    throw new Error("This link was made by a newer version of the page. Reload while online, and open it again.");
  try {
    if (Number(given) !== 1) throw new TypeError("no version");
    const json = await transform(fromBase64(payload), new DecompressionStream("deflate"), maxModuleSize);
    return readVersion1(JSON.parse(new TextDecoder().decode(json)) as Version1);
  } catch (cause) {
    if (cause instanceof TooLarge)
      throw new Error(`This link holds more than the ${mebibytes(maxModuleSize)} that the page takes.`, { cause });
    throw new Error("This link is broken: it may have been cut short when it was copied.", { cause });
  }
}
