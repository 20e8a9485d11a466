// The sentences under the picture.

import type { Advice, Field, Frame, Suspend } from "tenon/worker";
import { clip, count, growth, number, place } from "../format";
import { Sentence } from "../ui/controls";
import { type Change, typeOf } from "./changes";

const mostChanges = 4;

const Saving = ({ advice: { saves, text } }: { advice: Advice }) => (
  <>
    <b>Save {number(saves)} B.</b> <Sentence text={text} />
  </>
);

/** The changes to the source that would save most. Choosing one chooses its field. */
export function AdviceList({ frame, onChoose }: { frame: Frame; onChoose: (field: Field) => void }) {
  return (
    <ul class="savings" aria-label="Advice">
      {frame.advice.map((advice) => (
        <li>
          <button type="button" onClick={() => onChoose(frame.fields[advice.field] as Field)}>
            <Saving advice={advice} />
          </button>
        </li>
      ))}
    </ul>
  );
}

function comparison(frame: Frame, earlier: Frame, changes: Change[]): string {
  if (changes.length === 0 && earlier.size === frame.size) return "The frame is as it was in the previous build.";
  const listed = changes.slice(0, mostChanges).map(({ name, before, after }) => `${name} ${growth(after - before)}`);
  if (changes.length > mostChanges) listed.push("and more");
  return `It was ${number(earlier.size)} B in the previous build${listed.length > 0 ? `: ${listed.join(", ")}` : ""}.`;
}

/** What there is to say while nothing is chosen. */
export function Summary({ frame, earlier, changes }: { frame: Frame; earlier?: Frame; changes: Change[] }) {
  const [advice] = frame.advice;
  return (
    <p>
      {earlier ? (
        comparison(frame, earlier, changes)
      ) : advice ? (
        <Saving advice={advice} />
      ) : (
        <span class="muted">Each box is a field, drawn over the suspends that it must survive. Choose one to see why.</span>
      )}
      {frame.unoptimized && (
        <span class="remark">This IR has not been optimised. “After -O1” comes closer to an optimised build.</span>
      )}
    </p>
  );
}

/** Why a field is in the frame, or what is live at a suspend. */
export function Reason({ frame, chosen }: { frame: Frame; chosen: Field | Suspend }) {
  if ("index" in chosen) {
    const live = frame.fields.filter((field) => field.liveAcross.includes(chosen.index)).sort((a, b) => b.size - a.size);
    return (
      <p>
        <span class="subject">
          <b>Suspend {chosen.index}</b> <span class="muted">{place(chosen)}</span>
        </span>{" "}
        {count(chosen.liveBytes, "byte")} live: {clip(live.map((field) => `${field.name} (${field.size})`).join(", "), 300)}.
      </p>
    );
  }
  const sharers = frame.fields.filter(
    (other) => other !== chosen && other.offset < chosen.offset + chosen.size && chosen.offset < other.offset + other.size,
  );
  const facts = [
    typeOf(chosen),
    `${count(chosen.size, "byte")} at offset ${number(chosen.offset)}`,
    `aligned to ${chosen.align}`,
    place(chosen),
  ];
  return (
    <p>
      <span class="subject">
        <b class="mono">{chosen.name}</b> <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
      </span>{" "}
      <Sentence text={chosen.reason} />
      {sharers.length > 0 && (
        <span class="muted"> Shares bytes with {clip(sharers.map((other) => other.name).join(", "), 120)}.</span>
      )}
    </p>
  );
}
