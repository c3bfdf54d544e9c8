import { computed, effect } from "@preact/signals";
import type { JSX } from "preact";
import { showsFlame } from "../state/answers";
import { positionOf } from "../state/selection";
import { view } from "../state/view";
import { profiles } from "../state/workspace";
import { FlameGraph } from "./FlameGraph";
import { Minimap } from "./Minimap";
import { everything, FlameModel } from "./model";
import { viewActions } from "./viewActions";

const position = computed(() => view.value.box);
const zoom = computed(() => view.value.zoom);

const model = new FlameModel("main");
const actions = viewActions(model, "zoom", (box) => ({ box: box && positionOf(box) }));

/** Stands for the canvas's size until that can be measured. */
function guessSurface(): void {
  const detailsWidth = 320;
  model.surface.value = { width: Math.max(1, innerWidth - detailsWidth), height: innerHeight, ratio: 1 };
}

/** The main graph's boxes are asked for before its canvas exists, so the core and the page work side by side. */
export function startMainFlame(): void {
  guessSurface();
  effect(() => {
    actions.stop();
    model.glideTo(zoom.value ?? everything);
  });
  effect(() => {
    if (!profiles.value.length) model.clear();
  });
  model.start(() => profiles.value.length > 0 && showsFlame.value);
}

export function MainFlame(): JSX.Element {
  return (
    <>
      <Minimap model={model} moved={actions.moved} />
      <FlameGraph model={model} label="Flame graph" position={position} actions={actions} />
    </>
  );
}
