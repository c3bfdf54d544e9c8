import type { FlameColumns, FlameWindow, Frame, Heat, Place } from "../core/requests";
import { heatAt, Symbols } from "../core/symbols";
import type { Position } from "../core/view";

export const Flag = { inlined: 1, noise: 2 } as const;

export interface Box extends Place, Heat {
  index: number;
  frame: Frame;
  /** If not 0, the box stands for this many siblings that are too narrow to draw. */
  merged: number;
  suspect: number;
  inlined: boolean;
  noise: boolean;
}

/** The boxes that the core laid out for one window: row by row, from left to right. */
export class Boxes {
  readonly symbols: Symbols;
  /** Row d is the boxes from rowStart[d] up to rowStart[d + 1]. */
  readonly rowStart: number[] = [];

  constructor(
    readonly columns: FlameColumns,
    readonly window: FlameWindow,
    /** The key of the figures, and that of the tree made from them. */
    readonly figures: string,
    readonly tree: string,
  ) {
    this.symbols = new Symbols(columns);
    for (let i = 0; i < columns.depth.length; i++) this.rowStart[columns.depth[i]] ??= i;
    this.rowStart.push(columns.depth.length);
  }

  get rows(): number {
    return this.rowStart.length - 1;
  }

  /** The first box of a row that ends after x, or else the end of the row. */
  firstAfter(depth: number, at: number): number {
    const { x, width } = this.columns;
    let [low, high] = [this.rowStart[depth], this.rowStart[depth + 1]];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (x[middle] + width[middle] > at) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  at({ depth, at }: Position): Box | undefined {
    if (depth < 0 || depth >= this.rows) return undefined;
    const i = this.firstAfter(depth, at);
    return i < this.rowStart[depth + 1] && this.columns.x[i] <= at ? this.box(i) : undefined;
  }

  box(index: number): Box {
    const c = this.columns;
    return {
      ...heatAt(c, index),
      index,
      x: c.x[index],
      width: c.width[index],
      depth: c.depth[index],
      frame: this.symbols.frame(c.symbol[index]),
      merged: c.merged[index],
      suspect: c.suspect[index],
      inlined: !!(c.flags[index] & Flag.inlined),
      noise: !!(c.flags[index] & Flag.noise),
    };
  }

  parent(box: Box): Box | undefined {
    return this.at({ depth: box.depth - 1, at: box.x + box.width / 2 });
  }

  /** The box to the left (-1) or right (1) in the same row. */
  beside(box: Box, step: number): Box | undefined {
    return this.columns.depth[box.index + step] === box.depth ? this.box(box.index + step) : undefined;
  }

  /** The indices of a box's children. Midpoints are compared, since edges can be a rounding apart. */
  children(box: Box): number[] {
    const { x, width } = this.columns;
    const found: number[] = [];
    if (box.depth + 1 >= this.rows) return found;
    for (let i = this.firstAfter(box.depth + 1, box.x); i < this.rowStart[box.depth + 2]; i++) {
      const middle = x[i] + width[i] / 2;
      if (middle > box.x + box.width) break;
      if (middle > box.x) found.push(i);
    }
    return found;
  }

  heaviestChild(box: Box): Box | undefined {
    const { width, merged } = this.columns;
    const rank = (i: number): number => (merged[i] ? 0 : width[i]);
    const [index] = this.children(box).sort((a, b) => rank(b) - rank(a));
    return index === undefined ? undefined : this.box(index);
  }
}
