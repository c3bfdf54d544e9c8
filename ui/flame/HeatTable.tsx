import type { JSX } from "preact";
import type { Heat, Weight } from "../core/protocol";
import { amount, change, comparing, narrowed, ofView, ofWhole, relativeChange } from "../state/format";

type NamedWeight = [name: string, weight: Weight];

interface Layout {
  /** One for each of a row's cells, or none at all. */
  headings: string[];
  rows: [name: string, cells: string[]][];
}

/** A row for each weight. */
function plainLayout(parts: NamedWeight[]): Layout {
  const cells = ({ value }: Weight): string[] => {
    const inView = [amount(value), ofView(value)];
    return narrowed() ? [...inView, ofWhole(value)] : inView;
  };
  return {
    headings: narrowed() ? ["", "of view", "of all"] : [],
    rows: parts.map(([name, weight]) => [name, cells(weight)]),
  };
}

/** A column for each weight. */
function comparisonLayout(parts: NamedWeight[]): Layout {
  const cells = (show: (weight: Weight) => string): string[] => parts.map(([, weight]) => show(weight));
  return {
    headings: parts.map(([name]) => name),
    rows: [
      ["Before", cells((weight) => amount(weight.base))],
      ["After", cells((weight) => amount(weight.value))],
      ["Change", cells(change)],
      ["Relative", cells(relativeChange)],
    ],
  };
}

interface Props {
  heat: Heat;
  caption?: string;
  totalOnly?: boolean;
}

/** Total and self weight: as shares of the view and the whole, or before and after. */
export function HeatTable({ heat, caption, totalOnly }: Props): JSX.Element {
  const parts: NamedWeight[] = [["Total", heat.total]];
  if (!totalOnly) parts.push(["Self", heat.self]);
  const { headings, rows } = comparing() ? comparisonLayout(parts) : plainLayout(parts);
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
