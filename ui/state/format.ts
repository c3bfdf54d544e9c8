// Amounts as text, in the units that the core chose for the view's sample type.
import type { Weight } from "../core/protocol";
import { summary } from "./answers";
import { count, percent } from "./words";

export const comparing = (): boolean => !!summary.value?.base.length;

/** Whether filters have left out any samples, so that shares of the view and of the whole differ. */
export function narrowed(): boolean {
  const s = summary.value;
  return !!s && (s.total.value !== s.whole.value || s.total.base !== s.whole.base);
}

/** How much room a weight deserves, whatever its sign or side. */
export const sizeOf = (w: Weight): number => Math.abs(w.value) + Math.abs(w.base);

export function amount(value: number): string {
  const steps = summary.value?.steps ?? [];
  if (!steps.length || !value) return count(value);
  const step = steps.findLast((s) => Math.abs(value) >= s.size) ?? steps[0];
  const scaled = value / step.size;
  // Three figures: 1.25, 12.5, 125.
  const decimals = [10, 100].filter((limit) => Math.abs(scaled) < limit).length;
  return `${Number(scaled.toFixed(decimals))} ${step.suffix}`;
}

export const ofView = (value: number): string => percent(value / Math.abs(summary.value?.total.value ?? 0));
export const ofWhole = (value: number): string => percent(value / Math.abs(summary.value?.whole.value ?? 0));

function sign(change: number): string {
  if (!change) return "";
  return change > 0 ? "+" : "−";
}

export function change(w: Weight): string {
  return sign(w.value - w.base) + amount(Math.abs(w.value - w.base));
}

export function relativeChange({ value, base }: Weight): string {
  if (value === base) return "0%";
  if (!base) return "new";
  if (!value) return "gone";
  const ratio = Math.abs((value - base) / base);
  return sign(value - base) + (ratio < 1 ? percent(ratio) : `${count(100 * ratio)}%`);
}

/** The one figure that stands for a weight: its amount or, in a comparison, its change. */
export const headline = (w: Weight): string => (comparing() ? change(w) : amount(w.value));

/** The figure that goes beside the headline. */
export const byline = (w: Weight): string => (comparing() ? relativeChange(w) : ofView(w.value));
