import { useEffect } from "preact/hooks";
import { command, stem } from "../format";
import { download, moduleCommand } from "../session/output";
import { settings } from "../session/settings";
import { module } from "../session/state";
import { Button, CopyCommand, Segments } from "../ui/controls";
import { Result } from "../ui/Result";
import { type Input, useModuleJob, useProblems } from "../ui/useJob";
import type { Job } from "../work";
import { ObjectMenu } from "./ObjectMenu";
import { type Compiled, Program } from "./Program";
import { runnerReady } from "./useProgram";

const target = "wasm32-wasi";

const compile =
  ({ text, name }: Input, optLevel: 0 | 1): Job<Compiled> =>
  async (tenon) => {
    const started = performance.now();
    const { bytes } = await tenon.compile(text, { name, target, optLevel });
    return { wasm: bytes, milliseconds: performance.now() - started };
  };

export function RunView() {
  const optLevel = settings.optimize.value ? 1 : 0;
  const compiled = useModuleJob("Compiling", (input) => compile(input, optLevel), [optLevel]);
  useProblems(compiled);
  // The runner starts while the compiler works. The first run reports a failure.
  useEffect(() => void runnerReady().catch(() => undefined), []);

  const { name } = module.value;
  const wasm = compiled.error === undefined && !compiled.pending ? compiled.value?.wasm : undefined;
  return (
    <>
      <div class="toolbar ruled">
        <Segments
          label="Optimisation"
          options={[
            [false, "-O0"],
            [true, "-O1"],
          ]}
          value={settings.optimize.value}
          onChange={(next) => (settings.optimize.value = next)}
        />
        <span class="grow" />
        <Button
          icon="download"
          label="Download the WebAssembly module (.wasm)"
          disabled={!wasm}
          onClick={() => wasm && download(`${stem(name)}.wasm`, wasm)}
        >
          .wasm
        </Button>
        <ObjectMenu optLevel={optLevel} />
        <CopyCommand of={() => moduleCommand((input) => command("tenon", "run", "--target", target, `-O${optLevel}`, input))} />
      </div>
      <Result of={compiled}>{(value) => <Program compiled={value} isCovered={compiled.error !== undefined} />}</Result>
    </>
  );
}
