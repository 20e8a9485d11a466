// What it would take to move the chosen blocks, and the button that does it.

import { useState } from "preact/hooks";
import type { Region } from "tenon/worker";
import { Highlighted } from "../editor/Code";
import { clip, command, count, fileArgument, number, stem } from "../format";
import { beginOpening, show } from "../session/documents";
import { moduleCommand, reporting } from "../session/output";
import { currentSettings, settings } from "../session/settings";
import { docOf, inform, module, newModule, textOf } from "../session/state";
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

/** Opens the result as a document of its own, so that the module as it was stays in the Recent list. */
async function extract({ function: from, blocks }: Region): Promise<void> {
  const old = module.value;
  const before = { documents: [old], settings: currentSettings() };
  const options = { name: old.name, function: from, blocks, aggregateArgs: settings.aggregateArgs.value };
  const { text, regions } = await run("Extracting", (tenon) => tenon.extract(textOf(old.doc), options), beginOpening());
  if (module.value.doc !== old.doc) throw new Error("The text was edited meanwhile, so nothing was extracted.");
  const made = regions[0]?.newFunction ?? "";
  const document = newModule({ name: `${stem(old.name).replace(/\.out$/, "")}.out.ll`, sources: old.sources, doc: docOf(text) });
  show({ documents: [document], settings: { function: made, blocks: [] } });
  inform(`Extracted ${count(blocks.length, "block")} into @${made}.`, { label: "Undo", run: () => show(before) });
}

/** As --bb takes it, where a bare semicolon or a colon would end a name. */
const spellBlock = (name: string) => (/[:;]/.test(name) ? `"${name}"` : name);

interface Props {
  region: Region;
  isCurrent: boolean;
  /** The block that keeps the region from moving. */
  blamed?: string;
  onGoTo: (block: string) => void;
}

export function Plan({ region, isCurrent, blamed, onGoTo }: Props) {
  const [isExtracting, setExtracting] = useState(false);
  const onExtract = async () => {
    setExtracting(true);
    await reporting(() => extract(region));
    setExtracting(false);
  };
  const spell = (input: string) => {
    const spec = `${region.function}:${region.blocks.map(spellBlock).join(";")}`;
    const output = fileArgument(`${stem(module.value.name)}.out.ll`);
    return command(
      "tenon",
      "extract",
      "--bb",
      spec,
      settings.aggregateArgs.value && "--aggregate-args",
      "-S",
      input,
      "-o",
      output,
    );
  };
  if (!region.eligible) {
    return (
      <>
        <p class="verdict refused">Cannot move</p>
        <p>
          <Sentence text={region.reason} />
        </p>
        {blamed !== undefined && (
          <button type="button" class="link" onClick={() => onGoTo(blamed)}>
            Go to %{clip(blamed, 24)}
          </button>
        )}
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
      <div class="actions">
        <Button kind="primary" disabled={!isCurrent || isExtracting} onClick={onExtract}>
          Extract
        </Button>
        <CopyCommand disabled={!isCurrent} of={() => moduleCommand(spell)} />
      </div>
      <p class="muted">
        <Sentence text={region.reason} /> About {number(region.cost.size)}&nbsp;B of code would move out, and a call of{" "}
        {region.cost.call}&nbsp;B take its place.
      </p>
      <dl class="values">
        <Values title="Inputs" values={region.inputs} />
        <Values title="Outputs" values={region.outputs} />
        <Values title="Exits" values={region.exits} />
      </dl>
      <Toggle value={settings.aggregateArgs}>Pass inputs in a struct</Toggle>
    </>
  );
}
