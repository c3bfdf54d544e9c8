// Draws in device pixels, so that edges are sharp at any density.
import { FrameKind } from "../core/requests";
import type { Zoom } from "../core/view";
import { count, relativeChange } from "../state/format";
import type { Surface } from "../widgets/surface";
import { type Box, type Boxes, Flag } from "./boxes";
import { fitName, fits, font } from "./labels";
import { type Palette, Shade, shadesOf } from "./palette";

export const rowHeight = 20;
const minLabelWidth = 26;
const labelPadding = 5;

export interface Scene extends Surface {
  boxes: Boxes;
  shades: Uint8Array;
  range: Zoom;
  palette: Palette;
  /** The rows in sight, and the top of each in CSS pixels. */
  firstRow: number;
  lastRow: number;
  top: (depth: number) => number;
  /** By frame ID. All other frames are dimmed. */
  matches?: Uint8Array;
  selectedFrame?: number;
  selectedBox?: Box;
}

function prepare(canvas: HTMLCanvasElement, surface: Surface, palette: Palette): CanvasRenderingContext2D {
  const [width, height] = [Math.round(surface.width * surface.ratio), Math.round(surface.height * surface.ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.resetTransform();
  context.fillStyle = palette.background;
  context.fillRect(0, 0, width, height);
  return context;
}

/** Adds a rectangle, or widens the last one if they touch, as most of the narrow ones do. */
function addRect(rects: number[], left: number, top: number, width: number): void {
  const last = rects.length - 3;
  if (last >= 0 && rects[last + 1] === top && rects[last] + rects[last + 2] === left) rects[last + 2] += width;
  else rects.push(left, top, width);
}

/** Rectangles as runs of x, y and width, grouped by shade so that the fill changes seldom. */
function fillAll(context: CanvasRenderingContext2D, byShade: number[][], height: number, palette: Palette): void {
  byShade.forEach((rects, shade) => {
    context.fillStyle = palette.fills[shade];
    for (let i = 0; i < rects.length; i += 3) context.fillRect(rects[i], rects[i + 1], rects[i + 2], height);
  });
}

function isDimmed({ columns: c }: Boxes, i: number, matches?: Uint8Array): boolean {
  return !!matches && (!!c.merged[i] || !matches[c.symbolId[c.symbol[i]]]);
}

/** A box that needs more than its fill, in device pixels. */
interface Placed {
  index: number;
  left: number;
  top: number;
  width: number;
}

export function paintFlame(canvas: HTMLCanvasElement, scene: Scene): void {
  const { boxes, shades, range, ratio, palette, matches, selectedFrame } = scene;
  const context = prepare(canvas, scene, palette);
  const c = boxes.columns;
  const scale = canvas.width / (range.to - range.from);
  const gap = Math.max(1, Math.floor(ratio));
  const height = Math.round(rowHeight * ratio) - gap;
  const byShade: number[][] = palette.fills.map(() => []);
  const [labelled, hatched, outlined]: Placed[][] = [[], [], []];

  for (let depth = scene.firstRow; depth <= Math.min(scene.lastRow, boxes.rows - 1); depth++) {
    const top = Math.round(scene.top(depth) * ratio);
    const end = boxes.rowStart[depth + 1];
    for (let index = boxes.firstAfter(depth, range.from); index < end && c.x[index] < range.to; index++) {
      const left = Math.max(0, Math.round((c.x[index] - range.from) * scale));
      const full = Math.min(canvas.width, Math.round((c.x[index] + c.width[index] - range.from) * scale)) - left;
      if (full <= 0) continue;
      const width = full > 2 * gap ? full - gap : full;
      addRect(byShade[isDimmed(boxes, index, matches) ? Shade.dim : shades[index]], left, top, width);
      if (width >= minLabelWidth * ratio) labelled.push({ index, left, top, width });
      if (c.suspect[index] || shades[index] === Shade.truncated) hatched.push({ index, left, top, width });
      if (c.symbolId[c.symbol[index]] === selectedFrame || index === scene.selectedBox?.index) {
        outlined.push({ index, left, top, width });
      }
    }
  }
  fillAll(context, byShade, height, palette);
  if (hatched.length) paintHatching(context, scene, hatched, height);
  context.strokeStyle = palette.accent;
  for (const { index, left, top, width } of outlined) {
    const line = Math.min(width, index === scene.selectedBox?.index ? 2 * gap : gap);
    context.lineWidth = line;
    context.strokeRect(left + line / 2, top + line / 2, width - line, height - line);
  }
  paintLabels(context, scene, labelled);
}

/** Hatches as much of each box as the audit doubts. */
function paintHatching(context: CanvasRenderingContext2D, scene: Scene, boxes: Placed[], height: number): void {
  const size = Math.round(7 * scene.ratio);
  const tile = new OffscreenCanvas(size, size);
  const pen = tile.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.strokeStyle = scene.palette.hatch;
  pen.lineWidth = 1.5 * scene.ratio;
  for (const shift of [-size, 0, size]) {
    pen.moveTo(shift - 1, size + 1);
    pen.lineTo(shift + size + 1, -1);
  }
  pen.stroke();
  context.fillStyle = context.createPattern(tile, "repeat") as CanvasPattern;
  for (const { index, left, top, width } of boxes) {
    const share = scene.boxes.columns.suspect[index] || 1;
    context.fillRect(left, top, Math.min(width, Math.max(size, Math.round(width * share))), height);
  }
}

function paintLabels(context: CanvasRenderingContext2D, scene: Scene, labelled: Placed[]): void {
  const { boxes, ratio, palette } = scene;
  const c = boxes.columns;
  context.scale(ratio, ratio);
  context.textRendering = "optimizeSpeed"; // no kerning or ligatures, which is how labels are measured
  for (const inlined of [0, Flag.inlined]) {
    context.font = inlined ? `italic ${font}` : font;
    for (const placed of labelled) {
      const { index } = placed;
      if ((c.flags[index] & Flag.inlined) !== inlined) continue;
      const [left, top] = [placed.left / ratio, placed.top / ratio];
      context.fillStyle = palette.inks[isDimmed(boxes, index, scene.matches) ? Shade.dim : scene.shades[index]];
      context.fillText(
        labelOf(boxes, index, placed.width / ratio - 2 * labelPadding + 2),
        left + labelPadding,
        top + 13.5,
      );
      if (inlined) paintNotch(context, left, top, palette);
    }
  }
}

/** An inlined frame has lost a corner. */
function paintNotch(context: CanvasRenderingContext2D, left: number, top: number, palette: Palette): void {
  context.fillStyle = palette.background;
  context.beginPath();
  context.moveTo(left, top);
  context.lineTo(left + 6, top);
  context.lineTo(left, top + 6);
  context.fill();
}

function labelOf(boxes: Boxes, index: number, room: number): string {
  const c = boxes.columns;
  if (c.merged[index]) {
    const text = `${count(c.merged[index])} more`;
    return fits(text, room) ? text : "";
  }
  const frame = boxes.symbols.frame(c.symbol[index]);
  if (frame.kind === FrameKind.root && !c.comparing) return frame.name;
  if (c.comparing && shadesOf(boxes)[index] !== Shade.neutral) {
    const change = relativeChange({ value: c.total[index], base: c.totalBase[index] });
    const text = [frame.short, frame.shortest].map((name) => `${name}  ${change}`).find((t) => fits(t, room));
    if (text) return text;
  }
  return fitName(frame, room);
}

/** The rows that are at least a fiftieth full. A few deep spikes would otherwise squash the rest. */
function substantialRows({ columns, rowStart, rows }: Boxes): number {
  const filled = (depth: number): number =>
    columns.width.subarray(rowStart[depth], rowStart[depth + 1]).reduce((a, b) => a + b, 0);
  let depth = 0;
  while (depth < rows && filled(depth) >= 0.02) depth++;
  return depth;
}

/** The whole graph, squeezed. Rows too thin to see are skipped. */
export function paintMinimap(
  canvas: HTMLCanvasElement,
  surface: Surface,
  boxes: Boxes,
  palette: Palette,
  matches?: Uint8Array,
): void {
  const context = prepare(canvas, surface, palette);
  const { x, width } = boxes.columns;
  const shades = shadesOf(boxes);
  const rows = substantialRows(boxes);
  const height = Math.max(1, Math.min(Math.round(4 * surface.ratio), Math.floor(canvas.height / rows)));
  const lines = Math.min(rows, Math.floor(canvas.height / height));
  const byShade: number[][] = palette.fills.map(() => []);
  for (let line = 0; line < lines; line++) {
    const depth = Math.floor((line * rows) / lines);
    for (let i = boxes.rowStart[depth]; i < boxes.rowStart[depth + 1]; i++) {
      const left = Math.round(x[i] * canvas.width);
      const span = Math.round((x[i] + width[i]) * canvas.width) - left;
      addRect(byShade[isDimmed(boxes, i, matches) ? Shade.dim : shades[i]], left, line * height, span);
    }
  }
  fillAll(context, byShade, height, palette);
}
