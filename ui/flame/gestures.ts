// Pointer, wheel and keyboard input of a flame graph.
import type { Box } from "./boxes";
import type { FlameModel } from "./model";

/** What the owner of a flame graph does with the user's wishes. */
export interface FlameActions {
  /** Marks a box as the current one. */
  pick(box: Box): void;
  /** Picks a box and zooms to it. */
  zoom(box: Box): void;
  /** Called after each step of a pan or a free zoom, which the model has already made. */
  moved(): void;
  reset(): void;
  menu(box: Box, x: number, y: number): void;
  /** A double click. */
  open?(box: Box): void;
}

const dragThreshold = 4;
const pixelsPerLine = 16;

export function wheelZoomFactor(event: WheelEvent): number {
  const pixels = event.deltaY * (event.deltaMode ? pixelsPerLine : 1);
  // A pinch gives many small steps and a wheel a few large ones.
  return Math.exp(Math.max(-30, Math.min(30, pixels)) / 100);
}

/** Listens to a canvas in a scrolling element until the signal is aborted. */
export function acceptPointer(
  canvas: HTMLCanvasElement,
  scroller: HTMLElement,
  model: FlameModel,
  actions: () => FlameActions,
  signal: AbortSignal,
): void {
  const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void): void =>
    canvas.addEventListener(type, listener, { signal, passive: false });
  const boxAt = (event: MouseEvent): Box | undefined => model.boxAt(event.offsetX, event.offsetY);
  const pointers = new Map<number, { x: number; y: number }>();
  let dragged = false;
  let firstClicked: Box | undefined;

  on("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    dragged = pointers.size > 1;
  });
  on("pointermove", (event) => {
    const { clientX: x, clientY: y } = event;
    const last = pointers.get(event.pointerId);
    if (!last) {
      const box = boxAt(event);
      model.hover.value = box ? { box, x, y } : null;
      return;
    }
    dragged ||= Math.hypot(x - last.x, y - last.y) > dragThreshold;
    if (!dragged) return;
    model.hover.value = null;
    pointers.set(event.pointerId, { x, y });
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const apart = (from: { x: number; y: number }): number => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      model.zoomBy(apart(last) / apart({ x, y }), model.fractionAt(other.x - canvas.getBoundingClientRect().left));
    } else {
      model.panBy(last.x - x);
      scroller.scrollTop += last.y - y;
    }
    actions().moved();
  });
  on("lostpointercapture", (event) => pointers.delete(event.pointerId));
  on("pointerleave", () => {
    model.hover.value = null;
  });
  on("click", (event) => {
    // The first click of two has already moved the graph.
    if (dragged || event.detail > 1) return;
    firstClicked = boxAt(event);
    if (firstClicked) actions()[event.shiftKey ? "pick" : "zoom"](firstClicked);
  });
  on("dblclick", () => firstClicked && actions().open?.(firstClicked));
  on("contextmenu", (event) => {
    const box = boxAt(event);
    if (!box) return;
    event.preventDefault();
    model.hover.value = null;
    actions().menu(box, event.clientX, event.clientY);
  });
  on("wheel", (event) => {
    model.hover.value = null;
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) model.zoomBy(wheelZoomFactor(event), model.fractionAt(event.offsetX));
    else if (sideways) model.panBy((event.deltaX || event.deltaY) * (event.deltaMode ? pixelsPerLine : 1));
    else return;
    event.preventDefault();
    actions().moved();
  });
}

/** Walks from the current box, or starts at the top. Tells whether the key meant anything. */
export function handleKey(
  event: KeyboardEvent,
  model: FlameModel,
  current: Box | undefined,
  actions: FlameActions,
): boolean {
  const boxes = model.boxes.value;
  if (!boxes?.rows || event.ctrlKey || event.metaKey || event.altKey) return false;
  const { from, to } = model.target.value;
  const start = boxes.at({ depth: model.firstRow, at: (from + to) / 2 });
  const box = current ?? start;
  const move = (step: () => void): void => {
    step();
    actions.moved();
  };
  const go = (next: Box | undefined): void => {
    if (!next || next.depth < model.firstRow) return;
    actions.pick(next);
    if (next.x >= to || next.x + next.width <= from)
      move(() => model.moveTo(next.x + (next.width - to + from) / 2, to - from));
  };
  const sideways = (step: number): void =>
    event.shiftKey ? move(() => model.panBy(step * 100)) : go(box && boxes.beside(box, step));
  const zoomBy = (factor: number): void => {
    const about = current ? Math.max(from, Math.min(to, current.x + current.width / 2)) : (from + to) / 2;
    move(() => model.zoomBy(factor, about));
  };
  const menu = (): void => {
    const { left, top } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    if (!box) return;
    const x = Math.max(0, (box.x - from) / (to - from)) * model.surface.value.width;
    actions.menu(box, left + x + 8, top + model.top(box.depth) + 20);
  };
  const keys: Record<string, () => void> = {
    [model.upwards ? "ArrowUp" : "ArrowDown"]: () => go(box && boxes.heaviestChild(box)),
    [model.upwards ? "ArrowDown" : "ArrowUp"]: () => go(box && boxes.parent(box)),
    ArrowLeft: () => sideways(-1),
    ArrowRight: () => sideways(1),
    Home: () => go(start),
    End: () => {
      let last = box;
      for (let next = box; next && !next.merged; next = boxes.heaviestChild(next)) last = next;
      go(last);
    },
    Enter: () => box && (event.shiftKey && actions.open ? actions.open(box) : actions.zoom(box)),
    Escape: actions.reset,
    "+": () => zoomBy(2 / 3),
    "=": () => zoomBy(2 / 3),
    "-": () => zoomBy(3 / 2),
    m: menu,
    ContextMenu: menu,
  };
  keys[event.key]?.();
  return event.key in keys;
}
