// What it would take to move the chosen blocks, and the button that does it.

import type { Region } from "tenon/worker";
import { Highlighted } from "../editor/Code";
import { command, count, fileArgument, number, stem } from "../format";
import { reporting } from "../session/files";
import { settings } from "../session/settings";
import { docOf, module, replace, textOf } from "../session/state";
import { Button, CopyCommand, Sentence, Toggle } from "../ui/controls";
import { run } from "../work";

const mostValues = 40;

function Values({ title, values }: { title: string; values: string[] }) {
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        {values.slice(0, mostValues).map((value) => (
          <code>{value}</code>
        ))}
        {values.length > mostValues && <span class="muted">and {number(values.length - mostValues)} more</span>}
        {values.length === 0 && <span class="muted">none</span>}
      </dd>
    </div>
  );
}

async function extract({ function: from, blocks }: Region): Promise<void> {
  const { name, doc, source } = module.value;
  const options = { name, function: from, blocks, aggregateArgs: settings.aggregateArgs.value };
  const { text, regions } = await run("Extracting", (tenon) => tenon.extract(textOf(doc), options));
  if (module.value.doc !== doc) throw new Error("The text was edited meanwhile, so nothing was extracted.");
  const made = regions[0]?.newFunction ?? "";
  replace(
    { module: { name, source, doc: docOf(text) }, settings: { function: made, blocks: [] } },
    `Extracted ${count(blocks.length, "block")} into @${made}.`,
    true,
  );
}

/** As --bb takes it, where a bare semicolon or a colon would end a name. */
const spellBlock = (name: string) => (/[:;]/.test(name) ? `"${name}"` : name);

export function Plan({ region, isCurrent }: { region: Region; isCurrent: boolean }) {
  const { name } = module.value;
  const spec = `${region.function}:${region.blocks.map(spellBlock).join(";")}`;
  const aggregate = settings.aggregateArgs.value && "--aggregate-args";
  if (!region.eligible) {
    return (
      <>
        <p class="verdict refused">Cannot move</p>
        <p>
          <Sentence text={region.reason} />
        </p>
        {region.refusal?.instruction && (
          <pre class="instruction">
            <Highlighted line={region.refusal.instruction} />
          </pre>
        )}
      </>
    );
  }
  return (
    <>
      <p class="verdict allowed">Can move</p>
      <p class="muted">
        About {number(region.cost.size)} B of code would move out, and a call of {region.cost.call} B take its place.
      </p>
      <dl class="values">
        <Values title="Inputs" values={region.inputs} />
        <Values title="Outputs" values={region.outputs} />
        <Values title="Exits" values={region.exits} />
      </dl>
      <Toggle value={settings.aggregateArgs}>Pass inputs in a struct</Toggle>
      <div class="actions">
        <Button kind="primary" disabled={!isCurrent} onClick={() => reporting(() => extract(region))}>
          Extract
        </Button>
        <CopyCommand
          command={command(
            "tenon",
            "extract",
            "--bb",
            spec,
            aggregate,
            "-S",
            fileArgument(name),
            "-o",
            fileArgument(`${stem(name)}.out.ll`),
          )}
        />
      </div>
    </>
  );
}
