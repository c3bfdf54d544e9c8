// Opening files, and choosing among the profiles that they bring.
import { signal } from "@preact/signals";
import { call } from "../core/client";
import type { View } from "../core/view";
import type { Input } from "../worker/protocol";
import { errors, showError } from "./errors";
import { setView, updateView, view } from "./view";
import { change, files, profiles } from "./workspace";

/** The choice that a further profile brings. Nothing waits for it. */
export interface Offer {
  before: number[];
  after: number[];
  /** The view at the time, whose filters a comparison takes over. */
  view: View;
  /** Whether all came in one drop, so that none is the old one. */
  together: boolean;
}

export const offer = signal<Offer | null>(null);

/** How many profiles stay open that are neither in the view nor just opened. More would grow without bound. */
const maxSpare = 3;

export interface OpenOptions {
  /** Leaves the view alone and makes no offer, as when a URL has brought both files and view. */
  keepView?: boolean;
}

function toInput(file: File | Input): Input {
  if (!(file instanceof Blob)) return file;
  return { name: file.webkitRelativePath || file.name || "file", blob: file, inFolder: !!file.webkitRelativePath };
}

/** The profiles that the view shows, without its base. */
export function shownProfiles(): number[] {
  const { profiles: shown, base = [] } = view.value;
  return shown ?? profiles.value.flatMap((p) => (base.includes(p.id) ? [] : [p.id])).slice(0, 1);
}

/** Opens any mix of files, shows any refusals, and gives the IDs of the new profiles. */
export async function openFiles(chosen: Iterable<File | Input>, options: OpenOptions = {}): Promise<number[]> {
  const inputs = Array.from(chosen, toInput);
  if (!inputs.length) return [];
  errors.value = [];
  const label = `Opening ${inputs.length === 1 ? inputs[0].name : `${inputs.length} files`}`;
  const mismatches = (): number => files.value.filter((f) => f.verdict === "mismatch").length;
  const [knownFiles, knownMismatches] = [files.value.length, mismatches()];
  try {
    const opened = await change(
      "open",
      {},
      {
        files: inputs,
        label,
        apply({ profiles: added, refused }, renamed) {
          for (const message of refused) showError(message);
          if (files.value.length === knownFiles)
            showError("None of those files is a profile, a binary or source code.");
          if (options.keepView) return;
          if (added.length) showNew(added);
          else if (renamed) updateView({ zoom: undefined, box: undefined }, "replace");
          if (mismatches() > knownMismatches) updateView({ panel: "checks" }, "replace");
        },
      },
    );
    return opened.profiles;
  } catch (error) {
    showError(error);
    return [];
  }
}

function showNew(added: number[]): void {
  const previous = view.value;
  const before = shownProfiles().filter((id) => !added.includes(id));
  setView({ profiles: added[0] === profiles.value[0].id ? [] : [added[0]] }, before.length ? "push" : "replace");
  if (added.length > 1) offer.value = { before: added.slice(0, 1), after: added.slice(1), view: {}, together: true };
  else offer.value = before.length ? { before, after: added, view: previous, together: false } : null;
  const inUse = [...added, ...before, ...(previous.base ?? [])];
  const spare = profiles.value.map((p) => p.id).filter((id) => !inUse.includes(id));
  if (spare.length > maxSpare) closeProfiles(spare.slice(0, -maxSpare));
}

export function closeProfiles(ids: number[]): void {
  if ([...(offer.value?.before ?? []), ...(offer.value?.after ?? [])].some((id) => ids.includes(id)))
    offer.value = null;
  change("close", { profiles: ids }, { label: "Closing" }).catch(showError);
}

/** Shows some profiles, against a base if one is given, unless they measure different things. */
export async function showProfiles(shown: number[], base: number[], from: View = view.value): Promise<void> {
  const next: View = { ...from, profiles: shown, base, zoom: undefined, box: undefined, tab: view.value.tab };
  try {
    const { types } = await call("summary", { view: { ...next, sampleType: "" } });
    setView(types.some((t) => t.type === next.sampleType) ? next : { ...next, sampleType: "" });
    offer.value = null;
  } catch (error) {
    showError(error);
  }
}

/** Uses, or stops using, the symbols of a mismatched file. */
export function override(file: number, use: boolean): void {
  const apply = (): void => updateView({ zoom: undefined, box: undefined }, "replace");
  change("override", { file, use }, { label: "Naming frames", apply }).catch(showError);
}
