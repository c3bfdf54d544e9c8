import type { JSX } from "preact";
import { palette } from "./palette";

/** A sample of one of the flame graph's shades. */
export function Swatch({ shade }: { shade: number }): JSX.Element {
  return <span class="swatch" style={{ background: palette.value.fills[shade] }} />;
}
