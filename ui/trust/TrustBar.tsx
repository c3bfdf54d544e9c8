// The core's one line on how far the profiles in view can be trusted. It is quiet when all is well.
import type { JSX } from "preact";
import type { Statement } from "../core/protocol";
import { checks } from "../state/trust";
import { updateView } from "../state/view";
import { auditFailed } from "../state/workspace";
import { Icon } from "../widgets/Icon";
import { statementIcons } from "./looks";

/** Only the page can know that the audit which the core still expects has failed. */
const failedAudit: Statement = { kind: "findings", tone: "warn", text: "The stacks could not be checked" };

export function StatementItem({ statement }: { statement: Statement }): JSX.Element {
  const { kind, tone, text } = statement.kind === "pending" && auditFailed.value ? failedAudit : statement;
  const isRemark = kind === "findings" && tone === "plain";
  return (
    <span class={`trust-item ${tone}`} title={text}>
      <Icon name={isRemark ? "info" : (statementIcons[kind] ?? "info")} />
      <span class="clip">{text}</span>{" "}
    </span>
  );
}

export function TrustBar(): JSX.Element {
  const trust = checks.value?.trust;
  return (
    <section class={`trust ${trust?.tone ?? "plain"}`} aria-label="Trust" aria-live="polite">
      <button type="button" onClick={() => updateView({ panel: "checks" })}>
        {trust?.statements.map((statement) => (
          <StatementItem key={statement.text} statement={statement} />
        ))}
        <span class="trust-more">
          Checks <Icon name="right" />
        </span>
      </button>
    </section>
  );
}
