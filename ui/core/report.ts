// The report, as core/report defines it.

export type Verdict = "verified" | "consistent" | "mismatch" | "unrelated";
export type Severity = "info" | "warning" | "error";

export interface Evidence {
  check: string;
  outcome: "holds" | "fails" | "silent";
  detail: string;
}

export interface ReportFile {
  name: string;
  kind: "profile" | "binary" | "source" | "archive" | "refused";
  size: number;
  error?: string;
  verdict?: Verdict;
  summary?: string;
  evidence?: Evidence[];
  arch?: string;
  buildId?: string;
  overridden?: boolean;
}

export interface ReportProfile {
  id: number;
  file: number;
  name: string;
  format: string;
  samples: number;
  notes?: string[];
}

export interface Mapping {
  profile: number;
  path: string;
  start: string;
  limit: string;
  offset: string;
  buildId?: string;
  share: number;
  unnamedShare: number;
  wanted?: boolean;
  file?: number;
  verdict?: Verdict;
  evidence?: Evidence[];
  overridden?: boolean;
}

export interface Finding {
  kind: string;
  severity: Severity;
  /** -1 for a finding about a binary alone. */
  profile: number;
  functions: string[] | null;
  share: number;
  message: string;
  advice: string;
  address?: string;
  instruction?: string;
  suspects?: string[];
}

export interface Report {
  version: number;
  files: ReportFile[] | null;
  profiles: ReportProfile[] | null;
  mappings: Mapping[];
  findings: Finding[];
  audited: boolean;
}
