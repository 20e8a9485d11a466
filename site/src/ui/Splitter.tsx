import type { Signal } from "@preact/signals";

/** A bar that is dragged, or moved with the arrow keys, to give the pane before it a share of their parent, in percent. */
export function Splitter({ label, share, stacked }: { label: string; share: Signal<number>; stacked?: boolean }) {
  const move = (percent: number) => (share.value = Math.round(Math.max(12, Math.min(80, percent)) * 10) / 10);
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={stacked ? "horizontal" : "vertical"}
      aria-valuenow={share.value}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget: bar, pointerId, clientX, clientY }) => {
        const box = bar.parentElement?.getBoundingClientRect();
        if (box && bar.hasPointerCapture(pointerId))
          move(100 * (stacked ? (clientY - box.top) / box.height : (clientX - box.left) / box.width));
      }}
      onKeyDown={({ key }) => move(share.value + ({ ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[key] ?? 0))}
    />
  );
}
