import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type { FlameWindow, TreeName } from "../core/requests";
import { canonical, figuresOf, type View, type Zoom } from "../core/view";
import { figuresKey } from "../state/answers";
import { type Answer, Latest } from "../state/latest";
import { figures, view } from "../state/view";
import type { Surface } from "../widgets/surface";
import { type Box, Boxes } from "./boxes";
import { rowHeight } from "./painter";

export const everything: Zoom = { from: 0, to: 1 };

/** Beyond this, doubles could no longer tell pixels apart. */
const minSpan = 1e-11;
const glideTime = 160;
/** Rows are fetched in batches that double, so a stack of 100,000 frames costs only what is scrolled to. */
const firstRows = 256;

function boxesOf(answer: Answer<"flame"> | null): Boxes | undefined {
  if (!answer?.result) return undefined;
  const { args, revision, result } = answer;
  return new Boxes(result, args.window, figuresKey(figuresOf(args.view), revision), figuresKey(args.view, revision));
}

/** One flame graph's viewport, and the boxes for it. Moving repaints from the boxes held; finer ones follow. */
export class FlameModel {
  readonly surface = signal<Surface>({ width: 0, height: 0, ratio: 1 });
  readonly scroll = signal(0);
  /** The range on the screen, and the one that it is gliding to. */
  readonly range = signal(everything);
  readonly target = signal(everything);
  readonly hover = signal<{ box: Box; x: number; y: number } | null>(null);

  private readonly whole = new Latest("flame");
  private readonly part = new Latest("flame");
  private readonly detail = computed(() => boxesOf(this.part.answer.value));
  private glide = 0;

  readonly overview: ReadonlySignal<Boxes | undefined> = computed(() => boxesOf(this.whole.answer.value));

  /** The finest boxes that suit the range. */
  readonly boxes: ReadonlySignal<Boxes | undefined> = computed(() => {
    const [overview, detail] = [this.overview.value, this.detail.value];
    if (!detail || detail.tree !== overview?.tree) return overview;
    const { from, to } = this.range.value;
    const covered = Math.min(to, detail.window.to) - Math.max(from, detail.window.from);
    return to - from < 1 && covered >= 0.8 * (to - from) ? detail : overview;
  });

  /** The two trees around a function start at it, not at their root. */
  readonly firstRow: number;
  readonly upwards: boolean;

  constructor(readonly tree: TreeName) {
    this.firstRow = tree === "main" ? 0 : 1;
    this.upwards = tree === "callers";
  }

  /** Fetches boxes for as long as `wanted` holds, until the returned function is called. */
  start(wanted: () => boolean = () => true): () => void {
    const stop = effect(() => {
      if (wanted()) this.fetch();
    });
    return () => {
      stop();
      this.whole.stop();
      this.part.stop();
      cancelAnimationFrame(this.glide);
    };
  }

  /** Forgets the boxes, which belong to a profile that is no longer open. */
  clear(): void {
    this.whole.answer.value = this.part.answer.value = null;
  }

  private fetch(): void {
    const { width, height } = this.surface.value;
    if (!width) return;
    const { inverted, alphabetical, selected } = view.value;
    const shape: View = this.tree === "main" ? { inverted, alphabetical } : { selected };
    const needed = Math.max(
      (this.scroll.value + 2 * height) / rowHeight,
      this.tree === "main" ? (view.value.box?.depth ?? 0) + 2 : 0,
    );
    const rows = Math.max(firstRows, 2 ** Math.ceil(Math.log2(needed)));
    // Rounded up, so that resizing seldom needs new boxes.
    const pixels = Math.ceil(width / 200) * 200;
    const ask = (latest: Latest<"flame">, window: FlameWindow): void =>
      latest.ask({ view: canonical({ ...figures.value, ...shape }), tree: this.tree, window });
    ask(this.whole, { ...everything, minWidth: 1 / pixels, rows });
    const { from, to } = this.target.value;
    if (to - from >= 1) return;
    // The window is snapped to a grid and has a margin, so that most steps of a gesture need no new boxes.
    const span = 2 ** (Math.round(2 * Math.log2(to - from)) / 2);
    const cell = span / 2;
    const [left, right] = [Math.floor(from / cell) - 1, Math.ceil(to / cell) + 1];
    ask(this.part, { from: left * cell, to: right * cell, minWidth: span / pixels, rows });
  }

  /** The top of a row on the canvas. */
  top(depth: number): number {
    const offset = (depth - this.firstRow) * rowHeight - this.scroll.value;
    return this.upwards ? this.surface.value.height - offset - rowHeight : offset;
  }

  depthAt(y: number): number {
    const offset = (this.upwards ? this.surface.value.height - y : y) + this.scroll.value;
    return this.firstRow + Math.floor(offset / rowHeight);
  }

  /** The fraction of the root's width at a point of the canvas. */
  fractionAt(x: number): number {
    const { from, to } = this.range.value;
    return from + ((to - from) * x) / this.surface.value.width;
  }

  boxAt(x: number, y: number): Box | undefined {
    const depth = this.depthAt(y);
    return depth < this.firstRow ? undefined : this.boxes.value?.at({ depth, at: this.fractionAt(x) });
  }

  /** Shows a range at once, kept within the graph. */
  moveTo(start: number, wantedSpan: number): void {
    cancelAnimationFrame(this.glide);
    const span = Math.max(minSpan, Math.min(1, wantedSpan));
    const from = Math.max(0, Math.min(1 - span, start));
    this.range.value = this.target.value = { from, to: Math.min(1, from + span) };
  }

  panBy(pixels: number): void {
    const { from, to } = this.target.value;
    this.moveTo(from + ((to - from) * pixels) / this.surface.value.width, to - from);
  }

  /** Scales the visible span, keeping the point at a fraction of the root's width in place. */
  zoomBy(factor: number, about: number): void {
    const { from, to } = this.target.value;
    const span = Math.max(minSpan, (to - from) * factor);
    this.moveTo(about - ((about - from) * span) / (to - from), span);
  }

  glideTo(to: Zoom): void {
    const from = this.range.peek();
    if (this.target.peek().from === to.from && this.target.peek().to === to.to) return;
    cancelAnimationFrame(this.glide);
    this.target.value = to;
    this.hover.value = null;
    const instant = !this.overview.peek() || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const began = performance.now();
    const step = (): void => {
      const left = instant ? 0 : Math.max(0, 1 - (performance.now() - began) / glideTime) ** 3;
      this.range.value = { from: to.from + (from.from - to.from) * left, to: to.to + (from.to - to.to) * left };
      if (left) this.glide = requestAnimationFrame(step);
    };
    step();
  }
}
