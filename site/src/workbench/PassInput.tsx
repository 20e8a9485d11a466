import { useEffect, useState } from "preact/hooks";
import type { Pass } from "tenon/worker";
import { applySettings, settings } from "../session/settings";
import { Icon } from "../ui/controls";
import { run } from "../work";

let known: Pass[] = [];

/** The pipeline, which is typed or put together from a menu. */
export function PassInput() {
  const [passes, setPasses] = useState(known);
  const load = () => {
    // The workbench's own job reports a failure to load, and the next click tries again.
    if (known.length === 0)
      run("Listing passes", (tenon) => tenon.passes()).then(
        (all) => setPasses((known = all)),
        () => undefined,
      );
  };
  useEffect(load, []);
  const set = (pipeline: string) => applySettings({ passes: pipeline, step: 0 });
  const add = (name: string) => set([settings.passes.value.trim(), name].filter(Boolean).join());
  return (
    <>
      <label class="entry grow">
        Passes
        <input
          class="mono"
          spellcheck={false}
          autocomplete="off"
          placeholder="none"
          value={settings.passes.value}
          onInput={(event) => set(event.currentTarget.value)}
        />
      </label>
      <button type="button" class="button" popovertarget="passes" onClick={load}>
        <Icon name="plus" /> Add a pass
      </button>
      <div id="passes" class="menu" popover="auto">
        {passes.map(({ name, summary }) => (
          <button type="button" popovertarget="passes" onClick={() => add(name)}>
            <code>{name}</code> <small>{summary}</small>
          </button>
        ))}
      </div>
    </>
  );
}
