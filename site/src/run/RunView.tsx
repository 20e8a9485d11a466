import { useEffect } from "preact/hooks";
import { command, stem } from "../format";
import { download, moduleCommand, reporting } from "../session/output";
import { settings } from "../session/settings";
import { isBlank, module, textOf } from "../session/state";
import { Button, CopyCommand, Segments } from "../ui/controls";
import { Result } from "../ui/Result";
import { type Input, useModuleJob, useProblems } from "../ui/useJob";
import { type Job, run } from "../work";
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

/** The target that the module names in its first lines, or "". */
const tripleOf = (start: string) => /^target triple = "(.*)"/m.exec(start)?.[1] ?? "";

export function RunView() {
  const optLevel = settings.optimize.value ? 1 : 0;
  const compiled = useModuleJob("Compiling", (input) => compile(input, optLevel), [optLevel]);
  useProblems(compiled);
  // The runner starts while the compiler works. The first run reports a failure.
  useEffect(() => void runnerReady().catch(() => undefined), []);

  const { name, doc } = module.value;
  const wasm = compiled.error === undefined && !compiled.pending ? compiled.value?.wasm : undefined;
  const triple = tripleOf(doc.sliceString(0, 10_000));
  const isForWasm = triple.startsWith("wasm");
  const downloadObject = () =>
    reporting(async () => {
      const options = { name, optLevel, object: true, target: triple === "" ? "x86_64-linux-gnu" : undefined } as const;
      download(`${stem(name)}.o`, (await run("Compiling", (tenon) => tenon.compile(textOf(doc), options))).bytes);
    });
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
        <Button
          icon="download"
          label={isForWasm ? "IR for wasm32 makes no Linux object (.o)" : "Download a Linux object (.o)"}
          disabled={isForWasm || isBlank(doc)}
          onClick={downloadObject}
        >
          .o
        </Button>
        <CopyCommand of={() => moduleCommand((input) => command("tenon", "run", "--target", target, `-O${optLevel}`, input))} />
      </div>
      <Result of={compiled}>{(value) => <Program compiled={value} />}</Result>
    </>
  );
}
