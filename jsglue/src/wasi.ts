// The little of WASI that Go's runtime needs in a reactor. The module sees no file, argument or environment.
// guest.ts adds to it for compiled programs.

const success = 0;
const badDescriptor = 8;

export interface WasiHost {
  memory(): ArrayBuffer;
  /** Gets what is written to standard output or standard error. */
  print(bytes: Uint8Array, descriptor: number): void;
}

export function wasiImports(module: WebAssembly.Module, host: WasiHost): WebAssembly.ModuleImports {
  const view = () => new DataView(host.memory());
  const nothing = (count: number, size: number) => {
    view().setUint32(count >>> 0, 0, true);
    view().setUint32(size >>> 0, 0, true);
    return success;
  };
  // Go needs a clock that moves, and an edge runtime's stands still during a call.
  let nanoseconds = 0;

  const imports: WebAssembly.ModuleImports = {
    args_sizes_get: nothing,
    environ_sizes_get: nothing,
    sched_yield: () => success,
    clock_time_get(_clock: number, _precision: bigint, result: number) {
      nanoseconds = Math.max(nanoseconds + 1000, Math.round(performance.now() * 1e6));
      view().setBigUint64(result >>> 0, BigInt(nanoseconds), true);
      return success;
    },
    // These bytes only seed hash tables, and workerd refuses crypto outside a request.
    random_get(start: number, size: number) {
      const bytes = new Uint8Array(host.memory(), start >>> 0, size);
      for (let i = 0; i < size; i++) bytes[i] = Math.random() * 256;
      return success;
    },
    poll_oneoff(_subscriptions: number, _events: number, _count: number, ready: number) {
      view().setUint32(ready >>> 0, 0, true);
      return success;
    },
    fd_write(descriptor: number, vectors: number, count: number, written: number) {
      if (descriptor !== 1 && descriptor !== 2) return badDescriptor;
      let total = 0;
      for (let at = vectors >>> 0; count-- > 0; at += 8) {
        const size = view().getUint32(at + 4, true);
        host.print(new Uint8Array(host.memory(), view().getUint32(at, true), size), descriptor);
        total += size;
      }
      view().setUint32(written >>> 0, total, true);
      return success;
    },
    proc_exit(status: number) {
      throw new Error(`exit status ${String(status)}`);
    },
  };
  for (const { name } of WebAssembly.Module.imports(module)) imports[name] ??= () => badDescriptor;
  return imports;
}
