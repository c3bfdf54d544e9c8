import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { paintedKey } from "../state/answers";
import { clamp } from "../widgets/clamp";
import { eachFrame, unmeasured, watchSurface } from "../widgets/surface";
import { matchesIn } from "./FlameGraph";
import { dragThreshold, wheelZoomFactor } from "./gestures";
import { type FlameModel, isZoomed } from "./model";
import { paintMinimap } from "./painter";
import { palette } from "./palette";

/** Dragging the window pans, dragging elsewhere picks a range, and the wheel zooms. */
function acceptPointer(canvas: HTMLCanvasElement, model: FlameModel, moved: () => void): void {
  const fractionAt = (event: MouseEvent): number => clamp(event.offsetX / canvas.clientWidth, 0, 1);
  canvas.onpointerdown = (down) => {
    canvas.setPointerCapture(down.pointerId);
    const start = fractionAt(down);
    const { from, to } = model.target.value;
    const span = to - from;
    const panning = isZoomed({ from, to }) && start >= from && start <= to;
    // A press outside the window centres it there.
    if (!panning) model.moveTo(start - span / 2, span);
    moved();
    canvas.onpointermove = (event) => {
      const at = fractionAt(event);
      const dragged = Math.abs(at - start);
      if (panning) model.moveTo(from + at - start, span);
      else if (dragged * canvas.clientWidth > dragThreshold) model.moveTo(Math.min(at, start), dragged);
      moved();
    };
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const { from, to } = model.target.value;
    model.zoomBy(wheelZoomFactor(event), clamp(fractionAt(event), from, to));
    moved();
  };
}

function Window({ model }: { model: FlameModel }): JSX.Element | null {
  const { from, to } = model.range.value;
  if (!isZoomed({ from, to })) return null;
  return <div class="minimap-window" style={{ left: `${100 * from}%`, width: `${100 * (to - from)}%` }} />;
}

export function Minimap({ model, moved }: { model: FlameModel; moved: () => void }): JSX.Element {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const canvas = canvasRef.current as HTMLCanvasElement;
    const surface = signal(unmeasured);
    acceptPointer(canvas, model, moved);
    const stopWatching = watchSurface(canvas, surface);
    const stopPainting = eachFrame(
      () => {
        const boxes = model.overview.value;
        // The minimap waits until the flame graph has been painted, so as not to delay it.
        if (boxes?.figures !== paintedKey.value) return undefined;
        return [surface.value, boxes, palette.value, matchesIn(boxes)] as const;
      },
      (scene) => paintMinimap(canvas, ...scene),
    );
    return () => {
      stopWatching();
      stopPainting();
    };
  }, [model, moved]);
  return (
    <div class="minimap" aria-hidden="true" title="Drag to choose a range, or scroll to zoom">
      <canvas ref={canvasRef} />
      <Window model={model} />
    </div>
  );
}
