// Colour follows the package or, in a comparison, the change. It never carries meaning alone.
import { type Frame, FrameKind, type Weight } from "../core/requests";
import { hashOf } from "../core/symbols";
import { type Boxes, Flag } from "./boxes";

export interface Palette {
  /** Indexed by the shades below. */
  fills: string[];
  background: string;
  text: string;
  dimText: string;
  accent: string;
  hatch: string;
}

/** Warm ones mostly, and far enough apart to tell neighbours apart. */
const hues = [24, 44, 8, 152, 34, 200, 84, 340, 176, 54, 224, 16, 272];
const changeSteps = 4;

export const Shade = { dim: 0, merged: 1, neutral: 2, root: 3, truncated: 4, less: 5, more: 9, package: 13 } as const;

function paletteOf(dark: boolean): Palette {
  const ramp = (hue: number): string[] =>
    Array.from({ length: changeSteps }, (_, i) =>
      dark ? `hsl(${hue} ${32 + 15 * i}% ${26 + 4 * i}%)` : `hsl(${hue} 90% ${89 - 8.5 * i}%)`,
    );
  const fixed = dark
    ? ["#24262b", "#2d3037", "#41454e", "#363a42", "#5b4a1e"]
    : ["#f0f0ee", "#e6e5e2", "#d5d5d3", "#e0dfdc", "#f6e3a8"];
  const packages = hues.map((hue) => {
    const warm = hue < 60 || hue > 330;
    return dark ? `hsl(${hue} ${warm ? 48 : 32}% 32%)` : `hsl(${hue} ${warm ? 86 : 50}% ${warm ? 76 : 77}%)`;
  });
  return {
    fills: [...fixed, ...ramp(212), ...ramp(24), ...packages],
    background: dark ? "#17181c" : "#ffffff",
    text: dark ? "#f4f4f2" : "#1c1b1a",
    dimText: dark ? "#93969e" : "#6d6b67",
    accent: dark ? "#ffffff" : "#111111",
    hatch: dark ? "rgb(255 190 170 / 42%)" : "rgb(130 15 10 / 40%)",
  };
}

export const palettes = { light: paletteOf(false), dark: paletteOf(true) };

export function changeShade({ value, base }: Weight, noise: boolean): number {
  const ratio = (value - base) / Math.max(Math.abs(value), Math.abs(base));
  if (noise || !(Math.abs(ratio) >= 0.01)) return Shade.neutral;
  const step = [0.1, 0.25, 0.5].filter((limit) => Math.abs(ratio) >= limit).length;
  return (ratio > 0 ? Shade.more : Shade.less) + step;
}

function kindShade(kind: number, packageHash: number): number {
  if (kind === FrameKind.named) return Shade.package + (packageHash % hues.length);
  if (kind === FrameKind.truncated) return Shade.truncated;
  return kind === FrameKind.unnamed ? Shade.neutral : Shade.root;
}

export function frameShade(frame: Frame): number {
  return kindShade(frame.kind, hashOf(new TextEncoder().encode(frame.package ?? "")));
}

const shadesOfBoxes = new WeakMap<Boxes, Uint8Array>();

/** The shade of every box. */
export function shadesOf(boxes: Boxes): Uint8Array {
  let shades = shadesOfBoxes.get(boxes);
  if (shades) return shades;
  const c = boxes.columns;
  const bySymbol = c.symbolKind.map((kind, symbol) => kindShade(kind, boxes.symbols.packageHash(symbol)));
  shades = c.flags.map((flags, i) => {
    if (c.merged[i]) return Shade.merged;
    if (!c.comparing) return bySymbol[c.symbol[i]];
    return changeShade({ value: c.total[i], base: c.totalBase[i] }, !!(flags & Flag.noise));
  });
  shadesOfBoxes.set(boxes, shades);
  return shades;
}
