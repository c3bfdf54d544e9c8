import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { standalone } from "../core/assets";
import type { MappingCheck } from "../core/protocol";
import { linkedInView } from "../state/profiles";
import { lazy } from "../widgets/lazy";

const DebuginfodDialog = lazy(async () => (await import("./DebuginfodDialog")).DebuginfodDialog);

interface Props {
  wanted: MappingCheck[];
  wantsMultifile: boolean;
}

export function FindSymbols({ wanted, wantsMultifile }: Props): JSX.Element | null {
  const open = useSignal(false);
  const setOpen = (value: boolean) => (): void => {
    open.value = value;
  };
  // A link holds no addresses that a file could name.
  const askable = wanted.filter((m) => m.buildId && !linkedInView.value.some((p) => p.id === m.profile));
  if (standalone || !(askable.length || wantsMultifile)) return null;
  return (
    <>
      <button type="button" class="button" aria-haspopup="dialog" onClick={setOpen(true)}>
        Ask debuginfod…
      </button>
      {open.value && <DebuginfodDialog onClose={setOpen(false)} />}
    </>
  );
}
