import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { summary } from "../state/answers";
import { linkedInView } from "../state/profiles";
import { percent } from "../state/words";
import { Icon, IconButton } from "../widgets/Icon";

/** Tells the recipient of a link what it is. That stacks were folded cannot be dismissed. */
export function Banners(): JSX.Element | null {
  const dismissed = useSignal(false);
  if (!linkedInView.value.length) return null;
  if (summary.value?.folded) {
    return (
      <section class="bar banner warn" aria-label="Shared profile">
        <Icon name="warning" />
        <p>
          <strong>This link was shortened to fit.</strong> Its lightest stacks, {percent(summary.value.foldedShare)} of
          the weight, end early in [other]. Totals and boxes are exact, but the table, search and filters cannot see
          into [other].
        </p>
      </section>
    );
  }
  const dismiss = (): void => {
    dismissed.value = true;
  };
  return dismissed.value ? null : (
    <section class="bar banner" aria-label="Shared profile">
      <Icon name="info" />
      <p class="grow">This is a shared profile. Its names and checks are the sender's, and were not made again here.</p>
      <IconButton icon="cross" label="Hide this note" onClick={dismiss} />
    </section>
  );
}
