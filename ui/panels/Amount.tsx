import type { JSX } from "preact";
import type { Weight } from "../core/requests";
import { amount, byline, comparing, headline, narrowed, ofWhole, sizeOf } from "../state/format";

interface Props {
  weight: Weight;
  /** The size that fills the bar. */
  most: number;
  noise?: boolean;
}

/** A weight as a table cell: its amount and share over a bar or, in a comparison, its change. */
export function Amount({ weight, most, noise }: Props): JSX.Element | null {
  if (!sizeOf(weight)) return null;
  const change = weight.value - weight.base;
  const trend = !comparing() ? "" : noise || !change ? "noise" : change > 0 ? "more" : "less";
  const title = comparing()
    ? `${amount(weight.base)} → ${amount(weight.value)}${noise ? ", within sampling noise" : ""}`
    : narrowed()
      ? `${byline(weight)} of the view, ${ofWhole(weight.value)} of the whole profile`
      : undefined;
  return (
    <span
      class={`amount ${trend}`}
      title={title}
      style={{ "--fill": `${Math.min(100, (100 * Math.abs(change)) / most)}%` }}
    >
      <span>{headline(weight)}</span> <span class="share">{byline(weight)}</span>
    </span>
  );
}
