// Gives frames their shades. The colours and the meaning of each shade are in core/export/palette.

import { computed } from "@preact/signals";
import { changeLimits, Flag, type Frame, FrameKind, hueCount, palettes, Shade, type Weight } from "../core/protocol";
import { hashOf } from "../core/symbols";
import { dark } from "../state/theme";
import type { Boxes } from "./boxes";

export { Shade };

export const palette = computed(() => {
  const colours = dark.value ? palettes.dark : palettes.light;
  return { ...colours, inks: colours.fills.map((_, shade) => colours.greyInks[shade] ?? colours.ink) };
});

export type Palette = typeof palette.value;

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

/** The hashes of the packages that have a hue, in the order in which they took it. */
export const packagesWithHues = (): number[] => [...hueOfPackage.keys()];

export const forgetHues = (): void => hueOfPackage.clear();

/** The index of a package's hue. A package that has none yet takes the next. */
function assignHue(packageHash: number): number {
  const hue = hueOfPackage.get(packageHash) ?? hueOfPackage.size % hueCount;
  hueOfPackage.set(packageHash, hue);
  return hue;
}

function kindShade(kind: number, packageHash: number): number {
  switch (kind) {
    case FrameKind.named:
      return Shade.package + assignHue(packageHash);
    case FrameKind.unnamed:
      return Shade.neutral;
    case FrameKind.gap:
      return Shade.merged;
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
