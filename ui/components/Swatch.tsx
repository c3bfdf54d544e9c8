import type { JSX } from "preact";
import { palettes } from "../flame/palette";
import { dark } from "../state/theme";

export function fillOf(shade: number): string {
  return (dark.value ? palettes.dark : palettes.light).fills[shade];
}

/** A sample of one of the flame graph's shades. */
export function Swatch({ shade }: { shade: number }): JSX.Element {
  return <span class="swatch" style={{ background: fillOf(shade) }} />;
}
