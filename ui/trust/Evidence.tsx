import type { JSX } from "preact";
import type { Evidence, Outcome } from "../core/protocol";
import { Icon, type IconName } from "../widgets/Icon";

const outcomeIcons: Record<Outcome, IconName> = { holds: "check", fails: "cross", silent: "dash" };

export function EvidenceList({ evidence = [] }: { evidence?: Evidence[] }): JSX.Element {
  return (
    <ul class="evidence">
      {evidence.map(({ check, outcome, detail }, i) => (
        <li key={i} class={outcome}>
          <Icon name={outcomeIcons[outcome] ?? "dash"} />
          <span class="evidence-check">
            {check.replace("-id", " ID").replace("-", " ")}
            <span class="unseen"> {outcome}: </span>
          </span>
          <span>{detail}</span>
        </li>
      ))}
    </ul>
  );
}
