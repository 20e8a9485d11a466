// Downloads the editor's module as a Linux object.

import { useState } from "preact/hooks";
import { stem } from "../format";
import { download, reporting } from "../session/output";
import { isBlank, module, textOf } from "../session/state";
import { Icon } from "../ui/controls";
import { type Input, useModuleJob } from "../ui/useJob";
import { type Job, run } from "../work";

const titles = { "x86_64-linux-gnu": "x86-64", "aarch64-linux-gnu": "AArch64" };

const listTargets =
  ({ text, name }: Input): Job<string[]> =>
  (tenon) =>
    tenon.targets(text, { name });

export function ObjectMenu({ optLevel }: { optLevel: 0 | 1 }) {
  const { name, doc } = module.value;
  const [isOpen, setOpen] = useState(false);
  // Until Tenon has answered, or if it cannot read the module, compiling says what is wrong.
  const { value: possible } = useModuleJob("Reading the target", isOpen ? listTargets : undefined, []);
  const label = "Download a Linux object (.o)";
  const save = (target: string) =>
    reporting(async () => {
      const { bytes } = await run("Compiling", (tenon) => tenon.compile(textOf(doc), { name, target, optLevel, object: true }));
      download(`${stem(name)}.o`, bytes);
    });
  return (
    <>
      <button type="button" class="button" popovertarget="objects" aria-label={label} title={label} disabled={isBlank(doc)}>
        <Icon name="download" /> .o <Icon name="down" />
      </button>
      <div id="objects" class="menu" popover="auto" onToggle={(event) => setOpen(event.newState === "open")}>
        {Object.entries(titles).map(([target, title]) => {
          const isRefused = possible?.includes(target) === false;
          return (
            <button type="button" popovertarget="objects" disabled={isRefused} onClick={() => void save(target)}>
              For Linux on {title} {isRefused && <small>The IR is for another target</small>}
            </button>
          );
        })}
      </div>
    </>
  );
}
