// WASI for a compiled program: arguments, variables, three streams, clocks and random numbers, and no file.

import { wasiImports, type WasiHost } from "./wasi.js";

const success = 0;
const badDescriptor = 8;
const notSeekable = 70;

/** What proc_exit throws. */
export class Exit extends Error {
  constructor(readonly status: number) {
    super(`the program exited with status ${String(status)}`);
  }
}

export interface GuestHost extends WasiHost {
  args: string[];
  env: string[];
  stdin: Uint8Array;
}

export function guestImports(module: WebAssembly.Module, host: GuestHost): WebAssembly.ModuleImports {
  const view = () => new DataView(host.memory());
  const bytesAt = (start: number, size: number) => new Uint8Array(host.memory(), start >>> 0, size >>> 0);
  const now = (clock: number) => performance.now() + (clock === 0 ? performance.timeOrigin : 0);
  const nanoseconds = (milliseconds: number) => BigInt(Math.round(milliseconds * 1e6));
  let unread = host.stdin;

  /** Makes the two calls that hand over a list of strings. */
  const list = (name: string, strings: string[]) => {
    const encoded = strings.map((text) => new TextEncoder().encode(`${text}\0`));
    return {
      [`${name}_sizes_get`](count: number, size: number) {
        view().setUint32(count >>> 0, encoded.length, true);
        view().setUint32(size >>> 0, encoded.reduce((sum, bytes) => sum + bytes.length, 0), true);
        return success;
      },
      [`${name}_get`](pointers: number, at: number) {
        encoded.forEach((bytes, i) => {
          view().setUint32((pointers >>> 0) + 4 * i, at, true);
          bytesAt(at, bytes.length).set(bytes);
          at += bytes.length;
        });
        return success;
      },
    };
  };

  return {
    ...wasiImports(module, host),
    ...list("args", host.args),
    ...list("environ", host.env),
    clock_time_get(clock: number, _precision: bigint, result: number) {
      view().setBigUint64(result >>> 0, nanoseconds(now(clock)), true);
      return success;
    },
    clock_res_get(_clock: number, result: number) {
      view().setBigUint64(result >>> 0, nanoseconds(0.1), true);
      return success;
    },
    random_get(start: number, size: number) {
      const [bytes, most] = [bytesAt(start, size), 2 ** 16];
      for (let at = 0; at < bytes.length; at += most) crypto.getRandomValues(bytes.subarray(at, at + most));
      return success;
    },
    fd_read(descriptor: number, vectors: number, count: number, read: number) {
      if (descriptor !== 0) return badDescriptor;
      const before = unread.length;
      for (let at = vectors >>> 0; count-- > 0; at += 8) {
        const piece = unread.subarray(0, view().getUint32(at + 4, true));
        bytesAt(view().getUint32(at, true), piece.length).set(piece);
        unread = unread.subarray(piece.length);
      }
      view().setUint32(read >>> 0, before - unread.length, true);
      return success;
    },
    // The streams are terminals, so that a C library writes each line at once, and a trap loses none.
    fd_fdstat_get(descriptor: number, result: number) {
      if (descriptor >>> 0 > 2) return badDescriptor;
      const characterDevice = 2;
      bytesAt(result, 24).fill(0)[0] = characterDevice;
      return success;
    },
    fd_seek: (descriptor: number) => (descriptor >>> 0 > 2 ? badDescriptor : notSeekable),
    fd_close: (descriptor: number) => (descriptor >>> 0 > 2 ? badDescriptor : success),
    // A stream is always ready, so only a single clock makes the program wait. JavaScript has no way to but to spin.
    poll_oneoff(subscriptions: number, events: number, count: number, ready: number) {
      for (let i = 0; i < count; i++) {
        const [from, event] = [(subscriptions >>> 0) + 48 * i, bytesAt((events >>> 0) + 32 * i, 32).fill(0)];
        event.set(bytesAt(from, 8));
        event[10] = view().getUint8(from + 8);
        if (count > 1 || event[10] !== 0) continue;
        const [clock, isAbsolute] = [view().getUint32(from + 16, true), view().getUint16(from + 40, true) & 1];
        const until = Number(view().getBigUint64(from + 24, true)) / 1e6 + (isAbsolute ? 0 : now(clock));
        while (now(clock) < until);
      }
      view().setUint32(ready >>> 0, count, true);
      return success;
    },
    proc_exit(status: number) {
      throw new Exit(status);
    },
  };
}
