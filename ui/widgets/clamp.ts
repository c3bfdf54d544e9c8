/** The number nearest to `value` that lies from `least` to `most`. If the two cross, `least` wins. */
export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
