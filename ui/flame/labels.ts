// Fits names into boxes. Widths are summed from a table of characters, since measureText is slow.
import type { Frame } from "../core/requests";

export const fontFamily = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
export const font = `11.5px ${fontFamily}`;

const widths: number[] = [];
let ruler: CanvasRenderingContext2D | null = null;

function widthOf(code: number): number {
  if (widths[code] === undefined) {
    ruler ??= Object.assign(document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D, { font });
    widths[code] = ruler.measureText(String.fromCharCode(code)).width;
  }
  return widths[code];
}

/** Loads the fonts and their glyphs while the user is still choosing files, instead of during the first paint. */
export function warmUpLabels(): void {
  const ascii = Array.from({ length: 95 }, (_, i) => 32 + i);
  for (const code of ascii) widthOf(code);
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  for (const style of [font, `italic ${font}`])
    Object.assign(context, { font: style }).fillText(String.fromCharCode(...ascii), 0, 20, 300);
}

/** How many of a text's first characters fit in a width. */
function fitting(text: string, width: number): number {
  let n = 0;
  for (let left = width; n < text.length; n++) {
    left -= widthOf(text.charCodeAt(n));
    if (left < 0) break;
  }
  return n;
}

export const fits = (text: string, width: number): boolean => fitting(text, width) === text.length;

/** Drops the import path, then the package, and only then the end of the name. */
export function fitName(frame: Frame, width: number): string {
  if (fits(frame.short, width)) return frame.short;
  if (fits(frame.shortest, width)) return frame.shortest;
  // A method's own name says more than the start of its receiver's.
  const method = /^\(.*\)\.(.+)/.exec(frame.shortest)?.[1] ?? frame.shortest;
  if (fits(method, width)) return method;
  const n = fitting(method, width - widthOf(0x2026));
  return n < 2 ? "" : `${method.slice(0, n)}…`;
}
