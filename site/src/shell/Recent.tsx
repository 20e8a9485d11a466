// The list of the user's documents.

import { useEffect, useRef, useState } from "preact/hooks";
import { age, byteSize } from "../format";
import type { Revision } from "../session/database";
import { beginOpening, isOpen, openRecent, remove, rename, showBeside } from "../session/documents";
import { reporting } from "../session/output";
import { allRevisions } from "../session/recent";
import { moduleView, noChoices, settings } from "../session/settings";
import { newModule, notice } from "../session/state";
import { Button, Icon } from "../ui/controls";

function Rename({ title, onDone }: { title: string; onDone: (title?: string) => void }) {
  const ref = useRef<HTMLInputElement>(null);
  useEffect(() => ref.current?.select(), []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") (event.currentTarget as HTMLInputElement).value = title;
    else if (event.key !== "Enter") return;
    event.preventDefault(); // Escape would close the list too
    ref.current?.closest<HTMLElement>("[popover]")?.focus();
  };
  return (
    <input
      ref={ref}
      aria-label="New name"
      defaultValue={title}
      onKeyDown={onKeyDown}
      onBlur={({ currentTarget: { value } }) => onDone(value === title ? undefined : value)}
    />
  );
}

function Entry({ revision, change }: { revision: Revision; change: (action: () => Promise<void>) => void }) {
  const [isRenaming, setRenaming] = useState(false);
  const { name = "", hint = "", size = 0 } = revision.listing ?? {};
  const title = revision.title ?? name;
  const onDone = (next?: string) => {
    setRenaming(false);
    if (next !== undefined) change(() => rename(revision, next));
  };
  return (
    <li aria-current={isOpen(revision)}>
      {isRenaming ? (
        <Rename title={title} onDone={onDone} />
      ) : (
        <button type="button" class="document" popovertarget="recent" onClick={() => void reporting(() => openRecent(revision))}>
          <b>{title}</b> <small>{[age(revision.time), byteSize(size), hint].filter(Boolean).join(" · ")}</small>
        </button>
      )}
      <Button icon="rename" kind="quiet" label={`Rename ${title}`} onClick={() => setRenaming(true)} />
      <Button icon="delete" kind="quiet" label={`Delete ${title}`} onClick={() => change(() => remove(revision))} />
    </li>
  );
}

function startNew(): void {
  beginOpening();
  showBeside({ documents: [newModule()], settings: { ...noChoices, view: moduleView(settings.view.value) } }, "Started afresh.");
}

export function Recent() {
  const [listed, setListed] = useState<Revision[]>();
  const refresh = async () => setListed((await allRevisions()).filter((revision) => revision.listing));
  const change = (action: () => Promise<void>) => void reporting(action).then(refresh);
  // Undoing a deletion closes its notice.
  useEffect(() => void (listed && refresh()), [notice.value]);
  return (
    <>
      <button type="button" class="button quiet" popovertarget="recent" aria-label="Recent">
        <Icon name="recent" /> <span>Recent</span>
      </button>
      <div
        id="recent"
        class="menu"
        popover="auto"
        tabIndex={-1}
        onToggle={(event) => (event.newState === "open" ? void refresh() : setListed(undefined))}
      >
        <button type="button" popovertarget="recent" onClick={startNew}>
          <Icon name="plus" /> New document
        </button>
        <h2>Saved in this browser</h2>
        {listed && (
          <ul aria-label="Recent documents">
            {listed.map((revision) => (
              <Entry key={revision.key} revision={revision} change={change} />
            ))}
          </ul>
        )}
        {listed?.length === 0 && <p class="muted">Whatever you paste, open or edit is kept here.</p>}
      </div>
    </>
  );
}
