import type { JSX } from "preact";
import type { Heat, Weight } from "../core/requests";
import { amount, change, comparing, narrowed, ofView, ofWhole, relativeChange } from "../state/format";

type Rows = [heading: string, cells: string[]][];

function plainRows(parts: [string, Weight][]): [string[], Rows] {
  const cells = ({ value }: Weight): string[] => [
    amount(value),
    ofView(value),
    ...(narrowed() ? [ofWhole(value)] : []),
  ];
  return [narrowed() ? ["", "of view", "of all"] : [], parts.map(([name, weight]) => [name, cells(weight)])];
}

function comparisonRows(parts: [string, Weight][]): [string[], Rows] {
  const each = (show: (w: Weight) => string): string[] => parts.map(([, weight]) => show(weight));
  const rows: Rows = [
    ["Before", each((w) => amount(w.base))],
    ["After", each((w) => amount(w.value))],
    ["Change", each(change)],
    ["Relative", each(relativeChange)],
  ];
  return [parts.map(([name]) => name), rows];
}

interface Props {
  heat: Heat;
  caption?: string;
  totalOnly?: boolean;
}

/** Total and self weight: as shares of the view and the whole, or before and after. */
export function HeatTable({ heat, caption, totalOnly }: Props): JSX.Element {
  const parts: [string, Weight][] = [["Total", heat.total]];
  if (!totalOnly) parts.push(["Self", heat.self]);
  const [headings, rows] = comparing() ? comparisonRows(parts) : plainRows(parts);
  return (
    <table class="heat-table">
      {caption && <caption>{caption}</caption>}
      {headings.length > 0 && (
        <thead>
          <tr>{["", ...headings].map((heading, i) => (heading ? <th key={i}>{heading}</th> : <td key={i} />))}</tr>
        </thead>
      )}
      <tbody>
        {rows.map(([name, cells]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, i) => (
              <td key={i}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
