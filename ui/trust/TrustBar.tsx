// One line on how far the profile can be trusted. It is quiet when all is well.
import type { JSX } from "preact";
import type { Verdict } from "../core/report";
import { baseName, percent, plural } from "../state/format";
import {
  type Binary,
  binaries,
  findings,
  findingTitles,
  hasOwnProfile,
  notes,
  wanted,
  wantedFile,
} from "../state/trust";
import { updateView } from "../state/view";
import { auditFailed, report } from "../state/workspace";
import { Icon, type IconName } from "../widgets/Icon";

export type Tone = "good" | "plain" | "warn" | "bad";

export const verdictLooks: Record<Verdict, { icon: IconName; tone: Tone; says: string }> = {
  verified: { icon: "check", tone: "good", says: "verified" },
  consistent: { icon: "approx", tone: "plain", says: "fits, on thin evidence" },
  mismatch: { icon: "cross", tone: "bad", says: "is not the binary that was profiled" },
  unrelated: { icon: "dash", tone: "plain", says: "fits no mapping" },
};

interface Item {
  icon: IconName;
  tone: Tone;
  text: string;
}

/** More files than this with one verdict are counted, not named. */
const maxNamed = 2;

function named(group: Binary[]): string[] {
  return group.length > maxNamed
    ? [`${baseName(group[0].name)} (and ${group.length - 1} more)`]
    : group.map((b) => baseName(b.name));
}

function binaryItems(): Item[] {
  const overridden = binaries.value.filter((b) => b.overridden);
  const damaged = binaries.value.filter((b) => b.error);
  const judged = Object.entries(verdictLooks).flatMap(([verdict, { icon, tone, says }]) =>
    named(binaries.value.filter((b) => b.verdict === verdict && !b.overridden)).map((name) => ({
      icon,
      tone,
      text: `${name} ${says}`,
    })),
  );
  return [
    ...named(overridden).map(
      (name): Item => ({
        icon: "warning",
        tone: "bad",
        text: `Names may be wrong: ${name} is used despite a mismatch`,
      }),
    ),
    ...judged,
    ...named(damaged).map((name): Item => ({ icon: "warning", tone: "warn", text: `${name} is damaged` })),
  ];
}

const anyAccepted = (): boolean => binaries.value.some((b) => b.verdict === "verified" || b.verdict === "consistent");

function stackItem(): Item {
  if (auditFailed.value) return { icon: "warning", tone: "warn", text: "The stacks could not be checked" };
  if (!report.value?.audited) return { icon: "more", tone: "plain", text: "Checking stacks" };
  const faults = findings.value.filter((f) => f.severity !== "info");
  const [worst] = faults.length ? faults.toSorted((a, b) => b.share - a.share) : findings.value.filter((f) => f.key);
  if (!worst && anyAccepted()) return { icon: "check", tone: "good", text: "No broken stacks found" };
  if (!worst) return { icon: "info", tone: "plain", text: "Not checked against a binary" };
  const more = faults.length > 1 ? `, and ${plural(faults.length - 1, "more finding")}` : "";
  const text = `${findingTitles[worst.kind] ?? worst.kind} in ${percent(worst.share)} of samples${more}`;
  return faults.length ? { icon: "warning", tone: "warn", text } : { icon: "info", tone: "plain", text };
}

function items(): Item[] {
  const all = [...binaryItems(), stackItem()];
  const [first, ...others] = wanted.value;
  if (first && hasOwnProfile() && first.verdict !== "mismatch") {
    const rest = others.length ? ` and ${others.length} more` : "";
    const tone = first.unnamedShare > 0.5 && !anyAccepted() ? "warn" : "plain";
    all.push({
      icon: "plus",
      tone,
      text: `Add ${wantedFile(first, baseName(first.path) || "the binary")}${rest} to name frames`,
    });
  }
  if (notes.value.length)
    all.push({ icon: "info", tone: "plain", text: `${plural(notes.value.length, "note")} on the file` });
  const order: Tone[] = ["bad", "warn", "good", "plain"];
  return all.sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}

export function TrustBar(): JSX.Element {
  const all = items();
  return (
    <section class={`trust ${all[0].tone}`} aria-label="Trust" aria-live="polite">
      <button type="button" onClick={() => updateView({ panel: "checks" })}>
        {all.map(({ icon, tone, text }, i) => (
          <span key={i} class={`trust-item ${tone}`} title={text}>
            <Icon name={icon} />
            <span class="clip">{text}</span>{" "}
          </span>
        ))}
        <span class="trust-more">
          Checks <Icon name="right" />
        </span>
      </button>
    </section>
  );
}
