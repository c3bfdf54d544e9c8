import type { FlameColumns } from "../core/protocol";
import { Boxes } from "./boxes";
import { everything } from "./model";
import { paintFlame, rowHeight } from "./painter";
import { forgetHues, palette, shadesOf } from "./palette";

/** Paints a made-up graph where nobody sees it, so that the first real one finds its code compiled. No profile may be open. */
export function warmUpPainter(columns: FlameColumns): void {
  const boxes = new Boxes(columns, { ...everything, minWidth: 0, rows: 0 }, "", "");
  paintFlame(document.createElement("canvas"), {
    width: innerWidth,
    height: rowHeight,
    ratio: devicePixelRatio,
    boxes,
    shades: shadesOf(boxes),
    range: everything,
    palette: palette.value,
    firstRow: 0,
    lastRow: boxes.rows,
    top: () => 0,
  });
  forgetHues();
}
