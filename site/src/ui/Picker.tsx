import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { number } from "../format";
import { Icon } from "./controls";

export interface Choice {
  value: string;
  text: string;
  note?: string;
  /** The whole name, where `text` is a short one. */
  detail?: string;
}

interface Props {
  label: string;
  choices: Choice[];
  value?: string;
  onChange: (value: string) => void;
}

const mostListed = 100;

/** Returns the choices that hold a query: first those that are called exactly that, then those that start with it. */
function matching(choices: Choice[], query: string): Choice[] {
  const wanted = query.trim().toLowerCase();
  const rank = ({ text, value }: Choice) => {
    const names = [text.toLowerCase(), value.toLowerCase()];
    return wanted === "" || names.includes(wanted) ? 0 : names.some((name) => name.startsWith(wanted)) ? 1 : 2;
  };
  const found = choices.filter(({ text, value, detail = "" }) => `${text} ${value} ${detail}`.toLowerCase().includes(wanted));
  return [0, 1, 2].flatMap((each) => found.filter((choice) => rank(choice) === each));
}

/** A list of any length, which is searched by typing. */
export function Picker({ label, choices, value, onChange }: Props) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  // The list is open while there is a query, even an empty one.
  const [query, setQuery] = useState<string>();
  const [active, setActive] = useState(0);
  const current = choices.find((choice) => choice.value === value);
  const found = query === undefined ? [] : matching(choices, query);
  const listed = found.slice(0, mostListed);
  const isOpen = query !== undefined;

  useLayoutEffect(() => document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" }), [active, isOpen]);

  // What is typed after a choice starts a new search, and does not add to the name.
  useLayoutEffect(() => {
    if (!isOpen && document.activeElement === input.current) input.current?.select();
  }, [isOpen, current?.text]);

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
        ref={input}
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={listed[active] && `${id}-${active}`}
        spellcheck={false}
        autocomplete="off"
        title={current?.detail ?? current?.text}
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
            <li
              id={`${id}-${i}`}
              role="option"
              aria-selected={i === active}
              title={choice.detail ?? choice.text}
              onClick={() => choose(choice)}
            >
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
