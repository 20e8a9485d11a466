import { useId, useLayoutEffect, useState } from "preact/hooks";
import { number } from "../format";
import { Icon } from "./controls";

export interface Choice {
  value: string;
  text: string;
  note?: string;
}

interface Props {
  label: string;
  choices: Choice[];
  value?: string;
  onChange: (value: string) => void;
}

const mostListed = 100;

/** A list of any length, which is searched by typing. */
export function Picker({ label, choices, value, onChange }: Props) {
  const id = useId();
  // The list is open while there is a query, even an empty one.
  const [query, setQuery] = useState<string>();
  const [active, setActive] = useState(0);
  const current = choices.find((choice) => choice.value === value);
  const wanted = query?.trim().toLowerCase();
  const found =
    wanted === undefined ? [] : choices.filter((choice) => `${choice.text} ${choice.value}`.toLowerCase().includes(wanted));
  const listed = found.slice(0, mostListed);
  const isOpen = query !== undefined;

  useLayoutEffect(() => document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" }), [active, isOpen]);

  const search = (text: string) => {
    setQuery(text);
    setActive(0);
  };
  const choose = (choice?: Choice) => {
    if (choice) onChange(choice.value);
    setQuery(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!isOpen && (step || event.key === "Enter")) search("");
    else if (step) setActive((active + step + listed.length) % Math.max(1, listed.length));
    else if (event.key === "Enter") choose(listed[active]);
    else if (event.key === "Escape") choose();
    else return;
    event.preventDefault();
  };

  return (
    <div class="picker">
      <input
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={listed[active] && `${id}-${active}`}
        spellcheck={false}
        autocomplete="off"
        title={current?.text}
        placeholder={isOpen ? "Type to search" : label}
        value={query ?? current?.text ?? ""}
        onFocus={(event) => event.currentTarget.select()}
        onClick={() => isOpen || search("")}
        onInput={(event) => search(event.currentTarget.value)}
        onBlur={() => choose()}
        onKeyDown={onKeyDown}
      />
      <Icon name="down" />
      <div class="popup" hidden={!isOpen} onMouseDown={(event) => event.preventDefault()}>
        <ul id={id} role="listbox" aria-label={label} tabIndex={-1}>
          {listed.map((choice, i) => (
            <li id={`${id}-${i}`} role="option" aria-selected={i === active} title={choice.text} onClick={() => choose(choice)}>
              <span>{choice.text}</span> <small>{choice.note}</small>
            </li>
          ))}
        </ul>
        {found.length === 0 && <p>Nothing has that name.</p>}
        {found.length > mostListed && <p>{number(found.length - mostListed)} more: type to narrow the list.</p>}
      </div>
    </div>
  );
}
