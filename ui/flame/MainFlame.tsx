import { computed, effect } from "@preact/signals";
import type { JSX } from "preact";
import type { View } from "../core/protocol";
import { FrameKind } from "../core/protocol";
import { positionOf, zoomOf } from "../state/selection";
import { updateView, view } from "../state/view";
import { profiles } from "../state/workspace";
import { openMenu } from "../widgets/Menu";
import type { Box } from "./boxes";
import { FlameGraph } from "./FlameGraph";
import { frameMenu } from "./frameMenu";
import type { FlameActions } from "./gestures";
import { Minimap } from "./Minimap";
import { everything, FlameModel, isZoomed } from "./model";

const position = computed(() => view.value.box);
const zoom = computed(() => view.value.zoom);

/** A pan or free zoom becomes one step of the history once it has paused for this many milliseconds. */
const gesturePause = 250;

/** The change to the view that selects a box. */
function selecting(box: Box): View {
  const named = !box.merged && box.frame.kind !== FrameKind.root;
  return { selected: named ? box.frame.name : undefined, box: positionOf(box) };
}

function actionsOf(model: FlameModel): FlameActions & { stop(): void } {
  let timer: number | undefined;
  const stop = (): void => clearTimeout(timer);
  const zoomTo = (patch: View): void => {
    stop();
    const sameZoom = JSON.stringify(patch.zoom) === JSON.stringify(view.value.zoom);
    updateView(patch, sameZoom ? "replace" : "push");
    model.glideTo(patch.zoom ?? everything);
  };
  const actions: FlameActions = {
    pick: (box) => updateView(selecting(box), "replace"),
    zoom: (box) => zoomTo({ ...selecting(box), zoom: zoomOf(box) }),
    reset() {
      if (isZoomed(model.target.value)) zoomTo({ zoom: undefined });
      else zoomTo({ selected: "", box: undefined });
    },
    moved() {
      stop();
      timer = setTimeout(() => {
        const { from, to } = model.target.value;
        updateView({ zoom: isZoomed({ from, to }) ? { from, to } : undefined });
      }, gesturePause);
    },
    menu(box, x, y) {
      actions.pick(box);
      const zoomItem = { label: "Zoom to this box", key: "Enter", run: () => actions.zoom(box) };
      const more = box.merged ? [] : frameMenu(box.frame);
      openMenu({ x, y }, more.length ? [zoomItem, "separator", ...more] : [zoomItem]);
    },
  };
  return { ...actions, stop };
}

const model = new FlameModel("main");
const actions = actionsOf(model);

/** The main graph's boxes are asked for before its canvas exists, so the core and the page work side by side. */
export function startMainFlame(): void {
  // A guess at the canvas's size, until it can be measured.
  const detailsWidth = 320;
  model.surface.value = { width: Math.max(1, innerWidth - detailsWidth), height: innerHeight, ratio: 1 };
  effect(() => {
    actions.stop();
    model.glideTo(zoom.value ?? everything);
  });
  effect(() => {
    if (!profiles.value.length) model.clear();
  });
  model.start(() => profiles.value.length > 0 && !view.value.tab);
}

export function MainFlame(): JSX.Element {
  return (
    <>
      <Minimap model={model} moved={actions.moved} />
      <FlameGraph model={model} label="Flame graph" position={position} actions={actions} />
    </>
  );
}
