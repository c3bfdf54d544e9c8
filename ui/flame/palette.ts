// Colour follows the package or, in a comparison, the change. It never carries meaning alone.
import { computed } from "@preact/signals";
import { type Frame, FrameKind, type Weight } from "../core/requests";
import { hashOf } from "../core/symbols";
import { dark } from "../state/theme";
import { type Boxes, Flag } from "./boxes";

export interface Palette {
  /** Indexed by the shades below; inks are for the text on them. */
  fills: string[];
  inks: string[];
  background: string;
  accent: string;
  hatch: string;
}

/** In the order in which they are given out, each far from those before it. */
const hues = [28, 205, 48, 150, 6, 262, 86, 182, 332, 228, 18, 122, 296];
const changeSteps = 4;

export const Shade = { dim: 0, merged: 1, neutral: 2, root: 3, truncated: 4, less: 5, more: 9, package: 13 } as const;

function paletteOf(dark: boolean): Palette {
  const ramp = (hue: number): string[] =>
    Array.from({ length: changeSteps }, (_, i) =>
      dark ? `hsl(${hue} ${22 + 22 * i}% ${58 + 1.5 * i}%)` : `hsl(${hue} 90% ${89 - 7.5 * i}%)`,
    );
  const packages = hues.map((hue) => {
    const warm = hue < 60 || hue > 330;
    const deep = hue < 10 || hue > 200;
    if (dark) return `hsl(${hue} ${warm ? 62 : 38}% ${deep ? 68 : 59}%)`;
    return `hsl(${hue} ${warm ? 90 : 56}% ${deep ? 81 : 75}%)`;
  });
  const greys = dark ? ["#2a2c32", "#33363d", "#454952", "#3b3f47"] : ["#f0f0ee", "#e6e5e2", "#d8d8d6", "#e0dfdc"];
  const greyInks = dark ? ["#9da0a8", "#abaeb6", "#f4f4f2", "#f4f4f2"] : ["#6d6b67", "#5f5c57"];
  const fills = [...greys, dark ? "#cdbb85" : "#f6e9bd", ...ramp(212), ...ramp(24), ...packages];
  return {
    fills,
    inks: fills.map((_, shade) => greyInks[shade] ?? "#141312"),
    background: dark ? "#17181c" : "#ffffff",
    accent: dark ? "#ffffff" : "#111111",
    hatch: "rgb(190 20 15 / 42%)",
  };
}

export const palette = computed(() => paletteOf(dark.value));

export function changeShade({ value, base }: Weight, noise: boolean): number {
  const ratio = (value - base) / Math.max(Math.abs(value), Math.abs(base));
  if (noise || !(Math.abs(ratio) >= 0.01)) return Shade.neutral;
  const step = [0.1, 0.25, 0.5].filter((limit) => Math.abs(ratio) >= limit).length;
  return (ratio > 0 ? Shade.more : Shade.less) + step;
}

/**
 * Packages take hues in turn, the widest first, and keep them while the page is open.
 * Hashing to a hue would often give the two or three that matter the same one.
 */
const hueOfPackage = new Map<number, number>();

function kindShade(kind: number, packageHash: number): number {
  if (kind === FrameKind.truncated) return Shade.truncated;
  if (kind !== FrameKind.named) return kind === FrameKind.unnamed ? Shade.neutral : Shade.root;
  const hue = hueOfPackage.get(packageHash) ?? hueOfPackage.size % hues.length;
  hueOfPackage.set(packageHash, hue);
  return Shade.package + hue;
}

export function frameShade(frame: Frame): number {
  return kindShade(frame.kind, hashOf(new TextEncoder().encode(frame.package ?? "")));
}

function symbolShades({ columns: c, symbols }: Boxes): Uint8Array {
  const hashes = Uint32Array.from(c.symbolKind, (_, symbol) => symbols.packageHash(symbol));
  const areas = new Map<number, number>();
  c.symbol.forEach((symbol, i) => {
    if (c.symbolKind[symbol] === FrameKind.named)
      areas.set(hashes[symbol], (areas.get(hashes[symbol]) ?? 0) + c.width[i]);
  });
  for (const [hash] of [...areas].sort((a, b) => b[1] - a[1])) kindShade(FrameKind.named, hash);
  return c.symbolKind.map((kind, symbol) => kindShade(kind, hashes[symbol]));
}

const shadesOfBoxes = new WeakMap<Boxes, Uint8Array>();

/** The shade of every box. */
export function shadesOf(boxes: Boxes): Uint8Array {
  let shades = shadesOfBoxes.get(boxes);
  if (shades) return shades;
  const c = boxes.columns;
  const bySymbol = symbolShades(boxes);
  shades = c.flags.map((flags, i) => {
    if (c.merged[i]) return Shade.merged;
    if (!c.comparing) return bySymbol[c.symbol[i]];
    return changeShade({ value: c.total[i], base: c.totalBase[i] }, !!(flags & Flag.noise));
  });
  shadesOfBoxes.set(boxes, shades);
  return shades;
}
