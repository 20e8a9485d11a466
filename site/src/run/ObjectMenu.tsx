// Downloads the editor's module as a Linux object.

import { stem } from "../format";
import { download, reporting } from "../session/output";
import { isBlank, module, textOf } from "../session/state";
import { Icon } from "../ui/controls";
import { run } from "../work";

/** Each target, with the triples of the modules that it suits. IR with no triple suits both. */
const targets = [
  { title: "x86-64", target: "x86_64-linux-gnu", suits: /^(x86_64|amd64)-.*linux|^$/ },
  { title: "AArch64", target: "aarch64-linux-gnu", suits: /^(aarch64|arm64)-.*linux|^$/ },
];

export function ObjectMenu({ optLevel }: { optLevel: 0 | 1 }) {
  const { name, doc } = module.value;
  const triple = /^\s*target triple = "(.*)"/m.exec(doc.sliceString(0, 10_000))?.[1] ?? "";
  const isPossible = targets.some(({ suits }) => suits.test(triple));
  const label = isPossible ? "Download a Linux object (.o)" : `IR for ${triple} makes no Linux object (.o)`;
  const save = (target: string) =>
    reporting(async () => {
      const { bytes } = await run("Compiling", (tenon) => tenon.compile(textOf(doc), { name, target, optLevel, object: true }));
      download(`${stem(name)}.o`, bytes);
    });
  return (
    <>
      <button
        type="button"
        class="button"
        popovertarget="objects"
        aria-label={label}
        title={label}
        disabled={!isPossible || isBlank(doc)}
      >
        <Icon name="download" /> .o <Icon name="down" />
      </button>
      <div id="objects" class="menu" popover="auto">
        {targets.map(({ title, target, suits }) => (
          <button type="button" popovertarget="objects" disabled={!suits.test(triple)} onClick={() => void save(target)}>
            For Linux on {title}
          </button>
        ))}
      </div>
    </>
  );
}
