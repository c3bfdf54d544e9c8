// The graph for screen readers: the current box with its ancestors, siblings and children.
import type { ReadonlySignal } from "@preact/signals";
import type { JSX } from "preact";
import { byline, headline, plural } from "../state/format";
import type { Box, Boxes } from "./boxes";
import type { FlameModel } from "./model";

/** How many relatives are listed in each direction. Walking brings the others in. */
const reach = 15;

export const itemId = (model: FlameModel, box: Box): string => `${model.tree}-box-${box.index}`;

function describe(box: Box): string {
  const name = box.merged ? plural(box.merged, "narrow frame") : box.frame.name;
  const notes = [box.inlined && "inlined", box.suspect > 0 && "suspect"].filter(Boolean);
  return [name, `total ${headline(box.total)}`, byline(box.total), `self ${headline(box.self)}`, ...notes].join(", ");
}

function family(boxes: Boxes, box: Box, firstRow: number): Box[] {
  const ancestors: Box[] = [];
  for (let up = boxes.parent(box); up && up.depth >= firstRow && ancestors.length < reach; up = boxes.parent(up)) {
    ancestors.unshift(up);
  }
  const parent = ancestors.at(-1);
  const siblings = parent ? boxes.children(parent).filter((i) => Math.abs(i - box.index) <= reach) : [box.index];
  const children = boxes.children(box).slice(0, reach);
  return [
    ...ancestors,
    ...siblings.flatMap((i) => (i === box.index ? [i, ...children] : [i])).map((i) => boxes.box(i)),
  ];
}

interface Props {
  model: FlameModel;
  current: ReadonlySignal<Box | undefined>;
  pick: (box: Box) => void;
}

export function AriaTree({ model, current, pick }: Props): JSX.Element {
  const boxes = model.boxes.value;
  const centre = current.value ?? (boxes && boxes.rows > model.firstRow ? boxes.box(model.firstRow) : undefined);
  const items = boxes && centre ? family(boxes, centre, model.firstRow) : [];
  return (
    <>
      {items.map((box, i) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys
        <div
          key={box.index}
          id={itemId(model, box)}
          class="unseen"
          role="treeitem"
          aria-level={box.depth - model.firstRow + 1}
          aria-selected={box.index === current.value?.index}
          aria-expanded={boxes?.children(box).length ? items[i + 1]?.depth > box.depth : undefined}
          onClick={() => pick(box)}
        >
          {describe(box)}
        </div>
      ))}
    </>
  );
}
