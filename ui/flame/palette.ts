// Colour follows the package or, in a comparison, the change. It never carries meaning alone.

import { computed } from "@preact/signals";
import { Flag, type Frame, FrameKind, type Weight } from "../core/protocol";
import { hashOf } from "../core/symbols";
import { dark } from "../state/theme";
import type { Boxes } from "./boxes";

export interface Palette {
  /** Indexed by the shades below; inks are for the text on them. */
  fills: string[];
  inks: string[];
  background: string;
  accent: string;
  hatch: string;
}

/** The hues of packages, in the order in which they are given out. Each is far from those before it. */
const hues = [28, 205, 48, 150, 6, 262, 86, 182, 332, 228, 18, 122, 296];
const hueOfLess = 212;
const hueOfMore = 24;

/** The relative changes at which a box takes the first, second, third and fourth shade of a ramp. */
const changeLimits = [0.01, 0.1, 0.25, 0.5];

/**
 * Indices into a palette. `less` and `more` each begin a ramp with one shade per change limit, and `package` begins
 * a run with one shade per hue.
 */
export const Shade = { dim: 0, merged: 1, neutral: 2, root: 3, truncated: 4, less: 5, more: 9, package: 13 } as const;

const hsl = (hue: number, saturation: number, lightness: number): string => `hsl(${hue} ${saturation}% ${lightness}%)`;

/** Shades of one hue that grow stronger with the change. */
function ramp(hue: number, dark: boolean): string[] {
  return changeLimits.map((_, step) =>
    dark ? hsl(hue, 22 + 22 * step, 58 + 1.5 * step) : hsl(hue, 90, 89 - 7.5 * step),
  );
}

/** Warm hues are more saturated, as befits a flame. Reds and blues look darker than the rest, so they are lightened. */
function packageFill(hue: number, dark: boolean): string {
  const warm = hue < 60 || hue > 330;
  const deep = hue < 10 || hue > 200;
  if (dark) return hsl(hue, warm ? 62 : 38, deep ? 68 : 59);
  return hsl(hue, warm ? 90 : 56, deep ? 81 : 75);
}

function paletteOf(dark: boolean): Palette {
  // For the shades dim, merged, neutral and root. A shade with no ink of its own takes the usual one.
  const greys = dark ? ["#2a2c32", "#33363d", "#454952", "#3b3f47"] : ["#f0f0ee", "#e6e5e2", "#d8d8d6", "#e0dfdc"];
  const greyInks = dark ? ["#9da0a8", "#abaeb6", "#f4f4f2", "#f4f4f2"] : ["#6d6b67", "#5f5c57"];
  const usualInk = "#141312";
  const truncated = dark ? "#cdbb85" : "#f6e9bd";
  const packages = hues.map((hue) => packageFill(hue, dark));
  const fills = [...greys, truncated, ...ramp(hueOfLess, dark), ...ramp(hueOfMore, dark), ...packages];
  return {
    fills,
    inks: fills.map((_, shade) => greyInks[shade] ?? usualInk),
    background: dark ? "#17181c" : "#ffffff",
    accent: dark ? "#ffffff" : "#111111",
    hatch: "rgb(190 20 15 / 42%)",
  };
}

export const palette = computed(() => paletteOf(dark.value));

export function changeShade({ value, base }: Weight, noise: boolean): number {
  if (noise || value === base) return Shade.neutral;
  const ratio = (value - base) / Math.max(Math.abs(value), Math.abs(base));
  const step = changeLimits.findLastIndex((limit) => Math.abs(ratio) >= limit);
  if (step < 0) return Shade.neutral;
  return (ratio > 0 ? Shade.more : Shade.less) + step;
}

/**
 * Packages take hues in turn, the widest first, and keep them while the page is open.
 * Hashing to a hue would often give the two or three that matter the same one.
 */
const hueOfPackage = new Map<number, number>();

/** The index of a package's hue. A package that has none yet takes the next. */
function assignHue(packageHash: number): number {
  const hue = hueOfPackage.get(packageHash) ?? hueOfPackage.size % hues.length;
  hueOfPackage.set(packageHash, hue);
  return hue;
}

function kindShade(kind: number, packageHash: number): number {
  switch (kind) {
    case FrameKind.named:
      return Shade.package + assignHue(packageHash);
    case FrameKind.unnamed:
      return Shade.neutral;
    case FrameKind.truncated:
      return Shade.truncated;
    default:
      return Shade.root;
  }
}

export function frameShade(frame: Frame): number {
  return kindShade(frame.kind, hashOf(new TextEncoder().encode(frame.package ?? "")));
}

/** The shade of every symbol, outside a comparison. */
function symbolShades({ columns, symbols }: Boxes): Uint8Array {
  const hashes = Uint32Array.from(columns.symbolKind, (_, symbol) => symbols.packageHash(symbol));
  const areaOfPackage = new Map<number, number>();
  columns.symbol.forEach((symbol, i) => {
    if (columns.symbolKind[symbol] !== FrameKind.named) return;
    const hash = hashes[symbol];
    areaOfPackage.set(hash, (areaOfPackage.get(hash) ?? 0) + columns.width[i]);
  });
  const widestFirst = [...areaOfPackage].sort(([, a], [, b]) => b - a);
  for (const [hash] of widestFirst) assignHue(hash);
  return columns.symbolKind.map((kind, symbol) => kindShade(kind, hashes[symbol]));
}

const shadesOfBoxes = new WeakMap<Boxes, Uint8Array>();

/** The shade of every box. */
export function shadesOf(boxes: Boxes): Uint8Array {
  let shades = shadesOfBoxes.get(boxes);
  if (shades) return shades;
  const { columns } = boxes;
  const bySymbol = symbolShades(boxes);
  shades = columns.flags.map((flags, i) => {
    if (columns.merged[i]) return Shade.merged;
    if (!columns.comparing) return bySymbol[columns.symbol[i]];
    return changeShade({ value: columns.total[i], base: columns.totalBase[i] }, !!(flags & Flag.noise));
  });
  shadesOfBoxes.set(boxes, shades);
  return shades;
}
