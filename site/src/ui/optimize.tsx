// The switch that explains a module as it is after -O1.

import type { Input as TenonInput, TenonWorker } from "tenon/worker";
import { command } from "../format";
import { type Command, moduleCommand } from "../session/output";
import { settings } from "../session/settings";
import { Toggle } from "./controls";
import type { Input } from "./useJob";

/** What -O1 does, less the lowering of coroutines, which would leave no frame to explain. */
export const optimizer = "scalar-opt";

/** Returns the module to explain. Bitcode has no lines, so nothing in the report points at a wrong line of the editor. */
export const toExplain = async (tenon: TenonWorker, { text, name }: Input, optimize: boolean): Promise<TenonInput> =>
  optimize ? (await tenon.opt(text, { name, passes: optimizer, output: "bitcode" })).bitcode : text;

export const explainCommand = (optimize: boolean, ...words: string[]): Command =>
  moduleCommand((input) =>
    optimize
      ? `${command("tenon", "opt", `-passes=${optimizer}`, input)} | ${command("tenon", "explain", ...words)}`
      : command("tenon", "explain", ...words, input),
  );

export const OptimizeToggle = () => <Toggle value={settings.optimize}>After -O1</Toggle>;

/** The switch, for where there is no result and so no toolbar, if it may be the cause. */
export const OptimizeWayOut = () => (settings.optimize.value ? <OptimizeToggle /> : null);
