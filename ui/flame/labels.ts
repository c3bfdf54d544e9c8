// Fits names into boxes. Widths are summed from a table of characters, since measureText is slow.
import type { Frame } from "../core/protocol";

export const fontFamily = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
export const font = `11.5px ${fontFamily}`;

const ellipsis = "…";
/** A name cut to fewer characters than this says nothing, and is left out. */
const minCharacters = 2;

/** The width of each character measured so far, by its UTF-16 code. */
const widths: number[] = [];
let ruler: CanvasRenderingContext2D | null = null;

function scratchContext(): CanvasRenderingContext2D {
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  context.font = font;
  return context;
}

function widthOf(code: number): number {
  if (widths[code] === undefined) {
    ruler ??= scratchContext();
    widths[code] = ruler.measureText(String.fromCharCode(code)).width;
  }
  return widths[code];
}

/** Loads the fonts and their glyphs while the user is still choosing files, instead of during the first paint. */
export function warmUpLabels(): void {
  const printableAscii = Array.from({ length: 95 }, (_, i) => " ".charCodeAt(0) + i);
  for (const code of printableAscii) widthOf(code);
  const context = scratchContext();
  for (const style of [font, `italic ${font}`]) {
    context.font = style;
    // Squeezed to the canvas's width, so that every glyph is drawn.
    context.fillText(String.fromCharCode(...printableAscii), 0, 20, context.canvas.width);
  }
}

/** How many of a text's first characters fit in a width. */
function fitting(text: string, width: number): number {
  let room = width;
  for (let i = 0; i < text.length; i++) {
    room -= widthOf(text.charCodeAt(i));
    if (room < 0) return i;
  }
  return text.length;
}

export const fits = (text: string, width: number): boolean => fitting(text, width) === text.length;

/** Drops the import path, then the package, and only then the end of the name. */
export function fitName(frame: Frame, width: number): string {
  if (fits(frame.short, width)) return frame.short;
  if (fits(frame.shortest, width)) return frame.shortest;
  // A method's own name says more than the start of its receiver's, so "(*Server).Serve" becomes "Serve".
  const method = /^\(.*\)\.(.+)/.exec(frame.shortest)?.[1] ?? frame.shortest;
  if (fits(method, width)) return method;
  const length = fitting(method, width - widthOf(ellipsis.charCodeAt(0)));
  return length < minCharacters ? "" : method.slice(0, length) + ellipsis;
}
