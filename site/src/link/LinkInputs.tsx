import { number } from "../format";
import { show, showBeside } from "../session/documents";
import { chooseFiles } from "../session/files";
import { download } from "../session/output";
import { settings } from "../session/settings";
import { inform, newObjects, type ObjectFile, objects } from "../session/state";
import { Button, Segments } from "../ui/controls";
import { fieldTitles } from "./options";

function Entry({ name, placeholder }: { name: keyof typeof fieldTitles; placeholder: string }) {
  const value = settings[name];
  return (
    <label class="entry">
      {fieldTitles[name]}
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

const setFiles = (files: ObjectFile[]) => show({ documents: [{ ...objects.value, example: undefined, files }] });

const removeAll = () => showBeside({ documents: [newObjects()] }, "Removed all files.");

function remove(file: ObjectFile): void {
  const { id, files } = objects.value;
  if (files.length === 1) return removeAll();
  setFiles(files.filter((each) => each !== file));
  inform(`Removed ${file.name}.`, { label: "Undo", run: () => objects.value.id === id && setFiles(files) });
}

/** The files to link, in order, and the options. */
export function LinkInputs() {
  const { files, title = "Inputs" } = objects.value;
  const moveUp = (file: ObjectFile, i: number) => setFiles(files.toSpliced(i, 1).toSpliced(i - 1, 0, file));
  return (
    <section class="pane link-inputs" aria-label="Inputs">
      <div class="pane-title">
        <h2>
          {title} <small>ELF objects and archives, in link order</small>
        </h2>
      </div>
      <div class="link-form">
        <ul class="files" aria-label="Files">
          {files.map((file, i) => (
            <li key={file}>
              <code title={file.name}>{file.name}</code>
              <small>{number(file.bytes.length)} B</small>
              <Button icon="up" kind="quiet" label={`Move ${file.name} up`} disabled={i === 0} onClick={() => moveUp(file, i)} />
              <Button
                icon="download"
                kind="quiet"
                label={`Download ${file.name}`}
                onClick={() => download(file.name, file.bytes)}
              />
              <Button icon="close" kind="quiet" label={`Remove ${file.name}`} onClick={() => remove(file)} />
            </li>
          ))}
        </ul>
        <button type="button" class="drop-target" onClick={chooseFiles}>
          <b>Drop .o and .a files here, or choose them</b>
          <small>x86-64, AArch64 or ARM</small>
        </button>
        {files.length > 1 && (
          <button type="button" class="link" onClick={removeAll}>
            Remove all
          </button>
        )}
        <Entry name="base" placeholder="0x400000" />
        <Entry name="entry" placeholder="_start" />
        <Entry name="define" placeholder="NAME=ADDRESS, ..." />
        <Entry name="keep" placeholder="SYMBOL or SECTION, ..." />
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
