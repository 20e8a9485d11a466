// An edge worker that lowers the coroutines of the IR, text or bitcode, that is posted to it:
//
//   npm install wrangler TARBALL    the one that "npm pack" makes in a checkout
//   npx wrangler dev
//   curl --data-binary @counter.ll localhost:8787
//
// "deno serve -R worker.js" and "bun worker.js" serve the same file.
import { load, TenonError } from "tenon";

// A worker has 128 MB, and bitcode grows many times over.
const largestInput = 4 * 2 ** 20;

const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
const reply = (status, text) => new Response(text, { status, headers });

let tenon;

/** Returns the body, or nothing as soon as it proves too large. */
async function readBody(request) {
  const pieces = [];
  let size = 0;
  for await (const piece of request.body ?? []) {
    if ((size += piece.length) > largestInput) return undefined;
    pieces.push(piece);
  }
  return new Blob(pieces).arrayBuffer();
}

export default {
  async fetch(request) {
    if (request.method !== "POST") return reply(405, "Post LLVM IR here.\n");
    const input = await readBody(request);
    if (!input) return reply(413, `The input may have ${largestInput} bytes.\n`);
    tenon ??= await load();
    try {
      return reply(200, tenon.opt(input, { passes: "coro" }).text);
    } catch (error) {
      if (error instanceof TenonError) return reply(400, `${error.message}\n`);
      throw error;
    }
  },
};
