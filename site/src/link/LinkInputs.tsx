import type { Signal } from "@preact/signals";
import { number } from "../format";
import { chooseFiles } from "../session/files";
import { settings } from "../session/settings";
import { type ObjectFile, objects, replace } from "../session/state";
import { Button, Segments } from "../ui/controls";

function Entry({ label, placeholder, value }: { label: string; placeholder: string; value: Signal<string> }) {
  return (
    <label class="entry">
      {label}
      <input
        class="mono"
        spellcheck={false}
        autocomplete="off"
        placeholder={placeholder}
        value={value.value}
        onInput={(event) => (value.value = event.currentTarget.value)}
      />
    </label>
  );
}

/** The files to link, in order, and the options. */
export function LinkInputs() {
  const { files } = objects.value;
  const keep = (kept: ObjectFile[], what: string) => replace({ objects: { files: kept } }, what);
  const moveUp = (file: ObjectFile, i: number) => (objects.value = { files: files.toSpliced(i, 1).toSpliced(i - 1, 0, file) });
  return (
    <section class="pane link-inputs" aria-label="Inputs">
      <h2 class="pane-title">
        Inputs <small>ELF objects and archives, in link order</small>
      </h2>
      <div class="link-form">
        <ul class="files" aria-label="Files">
          {files.map((file, i) => (
            <li key={file}>
              <code title={file.name}>{file.name}</code>
              <small>{number(file.bytes.length)} B</small>
              <Button icon="up" kind="quiet" label={`Move ${file.name} up`} disabled={i === 0} onClick={() => moveUp(file, i)} />
              <Button
                icon="close"
                kind="quiet"
                label={`Remove ${file.name}`}
                onClick={() => keep(files.toSpliced(i, 1), `Removed ${file.name}.`)}
              />
            </li>
          ))}
        </ul>
        <button type="button" class="drop-target" onClick={chooseFiles}>
          <b>Drop .o and .a files here, or choose them</b>
          <small>x86-64, AArch64 or ARM</small>
        </button>
        {files.length > 1 && (
          <button type="button" class="link" onClick={() => keep([], "Removed all files.")}>
            Remove all
          </button>
        )}
        <Entry label="Base address" placeholder="0x400000" value={settings.base} />
        <Entry label="Entry symbol" placeholder="_start" value={settings.entry} />
        <Entry label="Fixed symbols" placeholder="NAME=ADDRESS, ..." value={settings.define} />
        <div class="entry">
          Format
          <Segments
            label="Format"
            options={[
              ["elf", "ELF executable"],
              ["bin", "Flat image"],
            ]}
            value={settings.format.value}
            onChange={(next) => (settings.format.value = next)}
          />
        </div>
      </div>
    </section>
  );
}
