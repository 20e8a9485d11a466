// What every entry point exports beside its loader.

export type * from "./api.js";
export { type GoRuntime, maxInputSize } from "./engine.js";
export { TenonError } from "./errors.js";
export type { LoadOptions, ModuleOptions } from "./load.js";
export type * from "./results.js";
export { run, type RunOptions, type RunResult, type StreamName, type Trap } from "./run.js";
