// What the source and assembly panels share.
import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Heat } from "../core/requests";
import { sizeOf } from "../state/format";
import type { GridColumn } from "../widgets/Grid";
import { Amount } from "./Amount";

/** The line that one panel was left at, for the other to open at. */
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
  let [best, most] = [-1, 0];
  heats.forEach((heat, i) => {
    if (heat && sizeOf(heat.total) > most) [best, most] = [i, sizeOf(heat.total)];
  });
  return best;
}
