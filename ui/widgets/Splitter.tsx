import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { clamp } from "./clamp";
import { narrow } from "./narrow";

/** The lower panel's share of the height, in percent. Its rows are higher in a narrow window. */
const share = signal(narrow.peek() ? 47 : 38);
const minShare = 6;
const maxShare = 78;
const stepOfKey: Record<string, number> = { ArrowUp: 5, ArrowDown: -5 };

function resize(percent: number): void {
  share.value = clamp(percent, minShare, maxShare);
}

/** The style of the splitter's parent, whose layout uses this variable. */
export const splitStyle = computed(() => `--lower: ${share.value}%`);

/** The line above the lower panel. */
export function Splitter(): JSX.Element {
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label="Height of the lower panel"
      aria-valuenow={Math.round(share.value)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        const { bottom, height } = (currentTarget.parentElement as HTMLElement).getBoundingClientRect();
        resize((100 * (bottom - clientY)) / height);
      }}
      onKeyDown={({ key }) => resize(share.value + (stepOfKey[key] ?? 0))}
    />
  );
}
