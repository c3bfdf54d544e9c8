import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { paintedKey } from "../state/answers";
import { eachFrame, watchSurface } from "../widgets/surface";
import { matchesIn } from "./FlameGraph";
import { wheelZoomFactor } from "./gestures";
import type { FlameModel } from "./model";
import { paintMinimap } from "./painter";
import { palette } from "./palette";

/** Dragging the window pans, dragging elsewhere picks a range, and the wheel zooms. */
function acceptPointer(canvas: HTMLCanvasElement, model: FlameModel, moved: () => void): void {
  const fractionAt = (event: MouseEvent): number => Math.max(0, Math.min(1, event.offsetX / canvas.clientWidth));
  canvas.onpointerdown = (down) => {
    canvas.setPointerCapture(down.pointerId);
    const start = fractionAt(down);
    const { from, to } = model.target.value;
    const panning = to - from < 1 && start >= from && start <= to;
    if (!panning) model.moveTo(start - (to - from) / 2, to - from);
    moved();
    canvas.onpointermove = (event) => {
      const at = fractionAt(event);
      if (panning) model.moveTo(from + at - start, to - from);
      else if (Math.abs(at - start) * canvas.clientWidth > 4) model.moveTo(Math.min(at, start), Math.abs(at - start));
      moved();
    };
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const { from, to } = model.target.value;
    model.zoomBy(wheelZoomFactor(event), Math.max(from, Math.min(to, fractionAt(event))));
    moved();
  };
}

function Window({ model }: { model: FlameModel }): JSX.Element | null {
  const { from, to } = model.range.value;
  if (to - from >= 1) return null;
  return <div class="minimap-window" style={{ left: `${100 * from}%`, width: `${100 * (to - from)}%` }} />;
}

export function Minimap({ model, moved }: { model: FlameModel; moved: () => void }): JSX.Element {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const canvas = canvasRef.current as HTMLCanvasElement;
    const surface = signal({ width: 0, height: 0, ratio: 1 });
    acceptPointer(canvas, model, moved);
    const stopWatching = watchSurface(canvas, surface);
    const stopPainting = eachFrame(
      () => {
        const boxes = model.overview.value;
        // It follows the flame graph by a frame, so as not to delay it.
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
