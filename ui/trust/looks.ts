import type { StatementKind, Tone, Verdict } from "../core/protocol";
import type { IconName } from "../widgets/Icon";

export const verdictIcons: Record<Verdict, IconName> = {
  verified: "check",
  consistent: "approx",
  mismatch: "cross",
  unrelated: "dash",
};

export const toneIcons: Record<Tone, IconName> = { bad: "warning", warn: "warning", plain: "info", good: "check" };

/** The other kinds have the icon of their tone. */
export const statementIcons: Partial<Record<StatementKind, IconName>> = {
  ...verdictIcons,
  "set-aside": "dash",
  pending: "more",
  wanted: "plus",
};
