// The choice whether the browser keeps what is open.
import type { JSX } from "preact";
import { standalone } from "../core/assets";
import { keeping, keepingUnasked, setKeeping } from "../state/keeping";
import { Icon } from "../widgets/Icon";

/** Stands under the workbench from the first file that is kept until the user has answered. */
export function KeepingNote(): JSX.Element | null {
  if (standalone || !keepingUnasked.value) return null;
  return (
    <aside class="bar keeping" aria-label="Browser storage">
      <Icon name="lock" />
      <p class="grow">This browser keeps a copy of these files, for a reload.</p>
      <button type="button" class="button" onClick={() => setKeeping(false)}>
        Don’t keep files
      </button>
      <button type="button" class="button" onClick={() => setKeeping(true)}>
        OK
      </button>
    </aside>
  );
}

export function KeepingCheckbox(): JSX.Element {
  return (
    <label class="check muted">
      <input type="checkbox" checked={keeping.value} onChange={(event) => setKeeping(event.currentTarget.checked)} />
      Keep them in this browser
    </label>
  );
}
