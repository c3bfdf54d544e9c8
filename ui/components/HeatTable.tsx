import type { JSX } from "preact";
import type { Heat, Weight } from "../core/requests";
import { amount, change, comparing, narrowed, ofView, ofWhole, relativeChange } from "../state/format";

function cells(w: Weight): string[] {
  if (comparing()) return [amount(w.base), amount(w.value), change(w), relativeChange(w)];
  return [amount(w.value), ofView(w.value), ...(narrowed() ? [ofWhole(w.value)] : [])];
}

interface Props {
  heat: Heat;
  caption?: string;
  totalOnly?: boolean;
}

/** Total and self weight: as shares of the view and the whole, or before and after. */
export function HeatTable({ heat, caption, totalOnly }: Props): JSX.Element {
  const headings = comparing() ? ["Before", "After", "Change", ""] : narrowed() ? ["", "of view", "of all"] : [];
  const rows: [string, Weight][] = [["Total", heat.total]];
  if (!totalOnly) rows.push(["Self", heat.self]);
  return (
    <table class="heat-table">
      {caption && <caption>{caption}</caption>}
      {headings.length > 0 && (
        <thead>
          <tr>{["", ...headings].map((heading, i) => (heading ? <th key={i}>{heading}</th> : <td key={i} />))}</tr>
        </thead>
      )}
      <tbody>
        {rows.map(([name, weight]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells(weight).map((cell, i) => (
              <td key={i}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
