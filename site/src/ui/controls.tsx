// Small controls that every view uses.

import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { brief } from "../names";
import { type Command, copy, copyCommand } from "../session/output";

const icons = {
  open: "M2 12.5V3.5h4l1.5 2H14v7z",
  share: "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  close: "M4 4l8 8M12 4l-8 8",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  recent: "M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0zM8 5v3l2 1.5",
  rename: "M3 13l.6-2.8 7.2-7.2 2.2 2.2-7.2 7.2z",
  delete: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.5 10.5l3 3",
};

export function Icon({ name }: { name: keyof typeof icons }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={icons[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon?: keyof typeof icons;
  /** The name of a button that has no text, or whose text says too little. */
  label?: string;
  kind?: "primary" | "quiet";
  disabled?: boolean;
  onClick: () => unknown;
  children?: ComponentChildren;
}

export function Button({ icon, label, kind, disabled, onClick, children }: ButtonProps) {
  return (
    <button
      type="button"
      class={`button ${kind ?? ""}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={() => void onClick()}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

export function Toggle({ value, children }: { value: Signal<boolean>; children: string }) {
  return (
    <label class="toggle">
      <input type="checkbox" checked={value.value} onChange={(event) => (value.value = event.currentTarget.checked)} />
      {children}
    </label>
  );
}

interface SegmentsProps<T> {
  label: string;
  options: [value: NoInfer<T>, text: ComponentChildren][];
  value: T;
  onChange: (value: NoInfer<T>) => void;
}

/** Radio buttons in a row. */
export function Segments<T>({ label, options, value, onChange }: SegmentsProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

export function Search({ label, value, onInput }: { label: string; value: string; onInput: (value: string) => void }) {
  return (
    <div class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </div>
  );
}

/** `of` is called at the click, since naming the input may take a pass over it. */
export const CopyCommand = ({ of, disabled }: { of: () => Command; disabled?: boolean }) => (
  <Button icon="copy" label="Copy command" disabled={disabled} onClick={() => copyCommand(of())}>
    Command
  </Button>
);

/** A line to run or to type, with a button that copies it. */
export const Snippet = ({ text, what }: { text: string; what: string }) => (
  <span class="snippet">
    <code>{text}</code>
    <Button icon="copy" kind="quiet" label={`Copy ${what}`} onClick={() => copy(what, text)} />
  </span>
);

/** Headline numbers. */
export function Figures({ figures }: { figures: [name: string, value: string, note?: ComponentChildren][] }) {
  return (
    <dl class="figures">
      {figures.map(([name, value, note]) => (
        <div>
          <dt>{name}</dt>
          <dd>
            {value} {note && <small>{note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** One of Tenon's reasons, which has code between backquotes. */
export function Sentence({ text }: { text: string }) {
  const whole = text.charAt(0).toUpperCase() + text.slice(1) + ".";
  return <>{whole.split("`").map((piece, i) => (i % 2 ? <code title={piece}>{brief(piece)}</code> : piece))}</>;
}
