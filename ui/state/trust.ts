// The parts of the report that concern the profiles in view.
import { computed } from "@preact/signals";
import type { Finding, Mapping, ReportFile } from "../core/report";
import { linked } from "./link";
import { shownProfiles } from "./open";
import { view } from "./view";
import { files, findingKeys, profiles, report } from "./workspace";

const idsInView = computed(() => JSON.stringify([...shownProfiles(), ...(view.value.base ?? [])]));

export const profilesInView = computed((): number[] => JSON.parse(idsInView.value));

/** Binaries can do nothing for a profile that came in a link, whose names are fixed. */
export const hasOwnProfile = (): boolean => profilesInView.value.some((id) => !linked.value?.profiles.includes(id));

export const mappings = computed(
  (): Mapping[] => report.value?.mappings.filter((m) => profilesInView.value.includes(m.profile)) ?? [],
);

/** key is the pattern of a filter for the finding's stacks, or "" if it has none. */
export const findings = computed((): (Finding & { key: string })[] =>
  (report.value?.findings ?? [])
    .map((finding, i) => ({ ...finding, key: findingKeys.value[i] }))
    .filter((f) => f.profile < 0 || profilesInView.value.includes(f.profile)),
);

/** The files that would name unnamed frames, by the weight that they would name. */
export const wanted = computed(() =>
  mappings.value.filter((m) => m.wanted).sort((a, b) => b.unnamedShare - a.unnamedShare),
);

export const notes = computed(() =>
  profiles.value
    .filter((p) => profilesInView.value.includes(p.id))
    .flatMap((p) => (p.notes ?? []).map((text) => ({ profile: p.id, text }))),
);

export type Binary = ReportFile & { index: number };

const urgency = ["mismatch", "consistent", "verified", "unrelated"];

/**
 * The binaries, most urgent first. A file's own verdict is its best over all open
 * profiles, so one that serves only profiles out of view is judged by those in view.
 */
export const binaries = computed((): Binary[] =>
  files.value
    .flatMap((file, index): Binary[] => {
      if (file.kind !== "binary") return [];
      const own = mappings.value.filter((m) => m.file === index);
      if (!own.length && report.value?.mappings.some((m) => m.file === index)) return [];
      if (!own.length || own.some((m) => m.verdict === file.verdict)) return [{ ...file, index }];
      const [{ verdict, evidence, overridden }] = own;
      return [{ ...file, index, verdict, evidence, overridden, summary: undefined }];
    })
    .sort((a, b) => urgency.indexOf(a.verdict ?? "unrelated") - urgency.indexOf(b.verdict ?? "unrelated")),
);

/** How many things in Checks need attention. */
export const alarms = computed(
  () =>
    binaries.value.filter((b) => b.verdict === "mismatch").length +
    findings.value.filter((f) => f.severity !== "info").length,
);

export const findingTitles: Record<string, string> = {
  "missing-build-id": "No build ID",
  "missing-binary": "Missing binary",
  "depth-limit": "Depth limit",
  "truncated-stack": "Truncated stacks",
  "impossible-call": "Impossible call",
  "unwind-mismatch": "Wrong unwind table",
  "reserved-register": "Reserved register written",
};

/** Where a stripped binary has been accepted, it is the debug file that would name more. */
export function wantedFile({ verdict }: Mapping, name: string): string {
  return verdict === "verified" || verdict === "consistent" ? `the debug file of ${name}` : name;
}
