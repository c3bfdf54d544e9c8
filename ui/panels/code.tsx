// What the source and assembly panels share.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Heat } from "../core/protocol";
import { sizeOf } from "../state/format";
import type { GridColumn } from "../widgets/Grid";
import { Amount } from "./Amount";

/** The line that was double-clicked in the source panel, for the assembly panel to open at. */
export const wantedLine = signal<{ selected?: string; file: string; line: number } | null>(null);

export const heatColumns: GridColumn[] = [
  { title: "Self", width: "var(--amount)", numeric: true },
  { title: "Total", width: "var(--amount)", numeric: true },
];

export function heatCells(heat: Heat | undefined, most: number): (JSX.Element | undefined)[] {
  return [heat?.self, heat?.total].map((weight, i) => weight && <Amount key={i} weight={weight} most={most} />);
}

/** The index of the heaviest of some rows, or -1 if none has samples. */
export function hottest(heats: (Heat | undefined)[]): number {
  let best = -1;
  let most = 0;
  heats.forEach((heat, i) => {
    const size = heat ? sizeOf(heat.total) : 0;
    if (size > most) {
      best = i;
      most = size;
    }
  });
  return best;
}
