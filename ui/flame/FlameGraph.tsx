import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { figuresOf, type Position } from "../core/view";
import { detail, figuresKey, paintedKey, search } from "../state/answers";
import { view } from "../state/view";
import { eachFrame, watchSurface } from "../widgets/surface";
import { AriaTree, itemId } from "./AriaTree";
import type { Box, Boxes } from "./boxes";
import { acceptPointer, type FlameActions, handleKey } from "./gestures";
import { Hover } from "./Hover";
import type { FlameModel } from "./model";
import { paintFlame, rowHeight, type Scene } from "./painter";
import { palette, shadesOf } from "./palette";

interface Props {
  model: FlameModel;
  label: string;
  /** Where the current box is. */
  position: ReadonlySignal<Position | undefined>;
  actions: FlameActions;
}

/** The search's matches, if they were found among the same frames. */
export function matchesIn(boxes: Boxes): Uint8Array | undefined {
  const found = search.value;
  return found && figuresKey(figuresOf(found.args.view), found.revision) === boxes.figures
    ? found.result?.frames
    : undefined;
}

function selectedFrameIn(boxes: Boxes): number | undefined {
  const answer = detail.value;
  if (!answer?.result?.frame || answer.args.view.selected !== view.value.selected) return undefined;
  return figuresKey(figuresOf(answer.args.view), answer.revision) === boxes.figures ? answer.result.id : undefined;
}

/** The parts are computed apart, so that an answer which changes none of them repaints nothing. */
function sceneOf(model: FlameModel, selectedBox: ReadonlySignal<Box | undefined>): () => Scene | undefined {
  // The search has usually just found the function whose neighbours are shown, so it must not dim them.
  const marked = computed(() => (model.tree === "main" ? model.boxes.value : undefined));
  const matches = computed(() => marked.value && matchesIn(marked.value));
  const selectedFrame = computed(() => marked.value && selectedFrameIn(marked.value));
  return () => {
    const boxes = model.boxes.value;
    if (!boxes) return undefined;
    const surface = model.surface.value;
    const rows = [model.depthAt(0), model.depthAt(surface.height)];
    return {
      ...surface,
      boxes,
      shades: shadesOf(boxes),
      range: model.range.value,
      palette: palette.value,
      firstRow: Math.max(model.firstRow, Math.min(...rows)),
      lastRow: Math.max(...rows),
      top: (depth) => model.top(depth),
      matches: matches.value,
      selectedFrame: selectedFrame.value,
      selectedBox: selectedBox.value,
    };
  };
}

function currentBox(model: FlameModel, position: Position | undefined): Box | undefined {
  const box = position && model.boxes.value?.at(position);
  // A position is stale if the graph has changed under it.
  const stale = model.tree === "main" && box?.depth && !box.merged && box.frame.name !== view.value.selected;
  return stale ? undefined : box;
}

/** Rows of room under the deepest box, and around one that is scrolled to. */
const margin = 2;

export function FlameGraph({ model, label, position, actions }: Props): JSX.Element {
  const scrollerRef = useRef<HTMLDivElement>(null);
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const latestActions = useRef(actions);
  latestActions.current = actions;
  const current = useMemo(() => computed(() => currentBox(model, position.value)), [model, position]);

  useLayoutEffect(() => {
    const [scroller, canvas] = [scrollerRef.current as HTMLElement, canvasRef.current as HTMLCanvasElement];
    const listening = new AbortController();
    model.scroll.value = 0;
    model.hover.value = null;
    acceptPointer(canvas, scroller, model, () => latestActions.current, listening.signal);
    const rows = computed(() => Math.max(model.overview.value?.rows ?? 0, model.boxes.value?.rows ?? 0));
    const currentDepth = computed(() => current.value?.depth);
    const stops = [
      watchSurface(scroller, model.surface),
      effect(() => {
        const content = canvas.parentElement as HTMLElement;
        const { height } = model.surface.value;
        content.style.height = `${Math.max(height, (rows.value - model.firstRow) * rowHeight)}px`;
        canvas.style.height = `${height}px`;
      }),
      effect(() => {
        if (currentDepth.value === undefined) return;
        const offset = (currentDepth.value - model.firstRow) * rowHeight;
        const least = offset + (1 + margin) * rowHeight - model.surface.peek().height;
        const wanted = Math.max(0, least, Math.min(model.scroll.peek(), offset - margin * rowHeight));
        if (wanted !== model.scroll.peek()) scroller.scrollTop = model.upwards ? -wanted : wanted;
      }),
      effect(() => {
        if (current.value) scroller.setAttribute("aria-activedescendant", itemId(model, current.value));
        else scroller.removeAttribute("aria-activedescendant");
      }),
      eachFrame(sceneOf(model, current), (scene) => {
        paintFlame(canvas, scene);
        if (model.tree === "main") paintedKey.value = scene.boxes.figures;
      }),
    ];
    return () => {
      listening.abort();
      for (const stop of stops) stop();
    };
  }, [model, current]);

  return (
    <div class="flame">
      <div
        ref={scrollerRef}
        class={model.upwards ? "flame-scroller upwards" : "flame-scroller"}
        role="tree"
        aria-label={label}
        tabIndex={0}
        onScroll={(event) => {
          model.scroll.value = Math.abs(event.currentTarget.scrollTop);
        }}
        onKeyDown={(event) => handleKey(event, model, current.value, actions) && event.preventDefault()}
      >
        <div class="flame-content" aria-hidden="true">
          <canvas ref={canvasRef} data-flame={model.tree === "main" ? "" : undefined} />
        </div>
        <AriaTree model={model} current={current} pick={actions.pick} />
      </div>
      <Hover model={model} />
    </div>
  );
}
