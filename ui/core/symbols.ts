import { type Frame, type Heat, type HeatColumns, type SymbolColumns, stringsPerFrame } from "./protocol";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The frames of a flame graph or a table. A string is decoded only once it is shown. */
export class Symbols {
  private readonly frames: Frame[] = [];

  constructor(private readonly columns: SymbolColumns) {}

  private text(index: number): string {
    const { symbolText, symbolEnd } = this.columns;
    return decoder.decode(symbolText.subarray(index ? symbolEnd[index - 1] : 0, symbolEnd[index]));
  }

  frame(symbol: number): Frame {
    const at = symbol * stringsPerFrame;
    this.frames[symbol] ??= {
      name: this.text(at),
      short: this.text(at + 1),
      shortest: this.text(at + 2),
      package: this.text(at + 3),
      file: this.text(at + 4),
      kind: this.columns.symbolKind[symbol],
    };
    return this.frames[symbol];
  }

  /** The symbol with this whole name, or -1. */
  find(name: string): number {
    const { symbolId, symbolText, symbolEnd } = this.columns;
    const bytes = new TextEncoder().encode(name);
    return symbolId.findIndex((_, symbol) => {
      const end = symbolEnd[symbol * stringsPerFrame];
      const start = symbol ? symbolEnd[symbol * stringsPerFrame - 1] : 0;
      return end - start === bytes.length && bytes.every((byte, i) => symbolText[start + i] === byte);
    });
  }

  /** The hash of a frame's package, from its bytes, so that colouring decodes nothing. */
  packageHash(symbol: number): number {
    const { symbolText, symbolEnd } = this.columns;
    const at = symbol * stringsPerFrame + 3;
    return hashOf(symbolText, symbolEnd[at - 1], symbolEnd[at]);
  }
}

/** FNV-1a. */
export function hashOf(bytes: Uint8Array, from = 0, to = bytes.length): number {
  let hash = 0x811c9dc5;
  for (let i = from; i < to; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  return hash >>> 0;
}

export function heatAt(columns: HeatColumns, i: number): Heat {
  return {
    self: { value: columns.self[i], base: columns.selfBase[i] },
    total: { value: columns.total[i], base: columns.totalBase[i] },
  };
}
