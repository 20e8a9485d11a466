import type { LinkPart, LinkSection } from "tenon/worker";
import { count, number } from "../format";

const colours = 6;
const mostOrigins = 12;
const mostSections = 40;
// Neighbours smaller than this share of the longest bar, which is a few pixels, are drawn as one.
const leastShare = 1 / 150;

interface Piece {
  parts: LinkPart[];
  size: number;
}

function piecesOf({ parts }: LinkSection, size: number): Piece[] {
  const pieces: Piece[] = [];
  for (const part of parts) {
    const last = pieces.at(-1);
    if (last && last.size < size * leastShare && part.size < size * leastShare) {
      last.parts.push(part);
      last.size += part.size;
    } else pieces.push({ parts: [part], size: part.size });
  }
  return pieces;
}

/** "libtiny.a(print.o)" is print.o. */
const memberOf = (origin: string) => /\(([^()]*)\)$/.exec(origin)?.[1] ?? origin;

/** Each section as a bar, cut into what each input gave. Choosing an input searches the tables for it. */
export function MemoryMap({ sections, onChoose }: { sections: LinkSection[]; onChoose: (origin: string) => void }) {
  const sizes = new Map<string, number>();
  for (const { parts } of sections) for (const { origin, size } of parts) sizes.set(origin, (sizes.get(origin) ?? 0) + size);
  const origins = [...sizes].sort((a, b) => b[1] - a[1]);
  const colourOf = new Map(origins.map(([origin], i) => [origin, origin === "<linker>" ? "" : `origin-${i % colours}`]));
  const largest = sections.reduce((most, section) => Math.max(most, section.size), 1);
  return (
    <section class="memory-map" aria-label="Memory map" tabIndex={0}>
      {sections.slice(0, mostSections).map((section) => (
        <div class="section">
          <code class="muted">{section.address}</code>
          <code title={section.name}>
            <b>{section.name}</b>
          </code>
          <code class="muted">{section.rights}</code>
          <span class="number">{number(section.size)} B</span>
          <div class="bar" style={{ width: `${Math.max(2, (100 * section.size) / largest)}%` }}>
            {piecesOf(section, largest).map(
              ({ parts: [first, ...rest], size }) =>
                first && (
                  <span
                    class={colourOf.get(first.origin)}
                    style={{ flexGrow: size }}
                    title={`${first.origin}: ${first.name}${rest.length > 0 ? ` and ${rest.length} more` : ""}, ${count(size, "byte")} at ${first.address}`}
                    onClick={() => onChoose(first.origin)}
                  >
                    {size > largest / 16 && memberOf(first.origin)}
                  </span>
                ),
            )}
          </div>
        </div>
      ))}
      {sections.length > mostSections && (
        <p class="muted">The table of sections has {number(sections.length - mostSections)} more.</p>
      )}
      <div class="legend">
        {origins.slice(0, mostOrigins).map(([origin, size]) => (
          <button type="button" class={`swatch ${colourOf.get(origin) ?? ""}`} onClick={() => onChoose(origin)}>
            {origin} <small>{number(size)} B</small>
          </button>
        ))}
        {origins.length > mostOrigins && <span>and {number(origins.length - mostOrigins)} more</span>}
      </div>
    </section>
  );
}
