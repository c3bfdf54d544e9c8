import type { StatementKind, Verdict } from "../core/protocol";
import type { IconName } from "../widgets/Icon";

export const verdictIcons: Record<Verdict, IconName> = {
  verified: "check",
  consistent: "approx",
  mismatch: "cross",
  unrelated: "dash",
};

export const statementIcons: Record<StatementKind, IconName> = {
  ...verdictIcons,
  overridden: "warning",
  damaged: "warning",
  "set-aside": "dash",
  "left-out": "warning",
  pending: "more",
  findings: "warning",
  checked: "check",
  unchecked: "info",
  wanted: "plus",
  notes: "info",
};
