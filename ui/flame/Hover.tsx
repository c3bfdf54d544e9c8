// The outline and tooltip under the pointer. They are elements, so hovering repaints no canvas.
import type { JSX } from "preact";
import { FrameKind } from "../core/requests";
import { percent, plural } from "../state/format";
import type { Box } from "./boxes";
import { HeatTable } from "./HeatTable";
import type { FlameModel } from "./model";
import { rowHeight } from "./painter";

function remarks(box: Box): string[] {
  if (box.merged) return ["Too narrow to draw. Click to zoom in."];
  return [
    box.frame.kind === FrameKind.truncated && "These stacks lost their root, so their real callers are unknown.",
    box.frame.kind === FrameKind.unnamed && "No accepted file names this address.",
    box.suspect > 0 && `Suspect in ${percent(box.suspect)} of this box. See Checks.`,
    box.inlined && "Inlined into its caller.",
    box.noise && "The change is within sampling noise.",
  ].filter((remark) => remark !== false);
}

export function Hover({ model }: { model: FlameModel }): JSX.Element | null {
  const hover = model.hover.value;
  if (!hover) return null;
  const { box, x, y } = hover;
  const { from, to } = model.range.value;
  const scale = model.surface.value.width / (to - from);
  const left = Math.max(0, box.x - from) * scale;
  const width = Math.max(2, (Math.min(to, box.x + box.width) - from) * scale - left - 1);
  const place = {
    ...(x > innerWidth / 2 ? { right: `${innerWidth - x + 12}px` } : { left: `${x + 12}px` }),
    ...(y > innerHeight * 0.65 ? { bottom: `${innerHeight - y + 12}px` } : { top: `${y + 16}px` }),
  };
  return (
    <>
      <div
        class="flame-hover"
        style={{
          left: `${left}px`,
          top: `${model.top(box.depth)}px`,
          width: `${width}px`,
          height: `${rowHeight - 1}px`,
        }}
      />
      <div class="tooltip" role="tooltip" style={place}>
        <div class="tooltip-name">{box.merged ? plural(box.merged, "frame") : box.frame.name}</div>
        {!box.merged && box.frame.file && <div class="tooltip-file">{box.frame.file}</div>}
        <HeatTable heat={box} totalOnly={!!box.merged} />
        {remarks(box).map((remark) => (
          <p key={remark}>{remark}</p>
        ))}
      </div>
    </>
  );
}
