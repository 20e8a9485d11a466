// Pan and zoom, by mouse, wheel or touch.

import { useRef, useState } from "preact/hooks";

/** Where the drawing's origin is on the screen, and its scale. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

const mostScale = 2;
const dragThreshold = 4;

export function useCamera(leastScale: number) {
  const [camera, setCamera] = useState<Camera>({ x: 0, y: 0, scale: 1 });
  const pointers = useRef(new Map<number, { x: number; y: number }>()).current;
  const travelled = useRef(0);

  const pan = (dx: number, dy: number) => setCamera((old) => ({ ...old, x: old.x + dx, y: old.y + dy }));
  const zoom = (factor: number, x: number, y: number) =>
    setCamera((old) => {
      const scale = Math.max(leastScale, Math.min(mostScale, old.scale * factor));
      return { scale, x: x - ((x - old.x) * scale) / old.scale, y: y - ((y - old.y) * scale) / old.scale };
    });
  const pointOf = ({ clientX, clientY, currentTarget }: MouseEvent) => {
    const { left, top } = (currentTarget as Element).getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const release = (event: PointerEvent) => pointers.delete(event.pointerId);

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      pointers.set(event.pointerId, pointOf(event));
      travelled.current = 0;
    },
    onPointerMove(event: PointerEvent) {
      const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
      if (!from) return;
      pointers.set(event.pointerId, to);
      // Once the pointer is captured, its click no longer reaches a block, and so a drag chooses nothing.
      travelled.current += Math.hypot(to.x - from.x, to.y - from.y);
      if (travelled.current > dragThreshold) (event.currentTarget as Element).setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find((point) => point !== to);
      if (other)
        zoom(
          Math.hypot(to.x - other.x, to.y - other.y) / (Math.hypot(from.x - other.x, from.y - other.y) || 1),
          other.x,
          other.y,
        );
      else pan(to.x - from.x, to.y - from.y);
    },
    onPointerUp: release,
    onPointerCancel: release,
    onPointerLeave: release,
    onWheel(event: WheelEvent) {
      event.preventDefault();
      const { x, y } = pointOf(event);
      if (event.ctrlKey || event.metaKey) zoom(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), x, y);
      else pan(-event.deltaX, -event.deltaY);
    },
  };
  return { camera, setCamera, pan, zoom, handlers };
}
