// The requests of wasm/service. Other modules add theirs with `declare module`.
import type { Report } from "./report";
import type { Filter, View } from "./view";

/** An amount on both sides of a comparison; base is 0 outside one. */
export interface Weight {
  value: number;
  base: number;
}

export interface Heat {
  self: Weight;
  total: Weight;
}

export interface ValueType {
  type: string;
  unit: string;
}

export interface Summary {
  type: ValueType;
  types: ValueType[];
  steps: { size: number; suffix: string }[];
  total: Weight;
  whole: Weight;
  shown: number[];
  base: number[];
  empty: boolean;
  heap: boolean;
  knowsNoise: boolean;
}

export const FrameKind = { named: 0, unnamed: 1, truncated: 2, group: 3, root: 4 } as const;

export interface Frame {
  name: string;
  short: string;
  shortest: string;
  file?: string;
  package?: string;
  kind: number;
}

export interface WeighedFrame extends Frame, Heat {
  noise: boolean;
}

/** Where a box lies; lengths are fractions of the root's width. */
export interface Place {
  x: number;
  width: number;
  depth: number;
}

export interface StackEntry extends WeighedFrame, Place {
  inlined: boolean;
  suspect: number;
}

export interface SymbolColumns {
  symbolId: Uint32Array;
  symbolKind: Uint8Array;
  symbolText: Uint8Array;
  symbolEnd: Uint32Array;
}

export type HeatColumns = Record<"self" | "selfBase" | "total" | "totalBase", Float64Array>;

export interface FlameWindow {
  from: number;
  to: number;
  minWidth: number;
  rows: number;
}

export type TreeName = "main" | "callers" | "callees";

export interface FlameColumns extends SymbolColumns, HeatColumns {
  symbol: Uint32Array;
  x: Float64Array;
  width: Float64Array;
  depth: Uint32Array;
  merged: Uint32Array;
  suspect: Float32Array;
  flags: Uint8Array;
  deeper: boolean;
  comparing: boolean;
}

export interface TableColumns extends SymbolColumns, HeatColumns {
  selfNoise: Uint8Array;
  totalNoise: Uint8Array;
}

export interface Top {
  total: number;
  rows: { name: string; self: number; total: number }[];
}

export interface Edge {
  from: number;
  to: number;
  weight: Weight;
  indirect: boolean;
}

export interface Graph {
  nodes: WeighedFrame[];
  edges: Edge[];
  omitted: number;
}

export interface LabelKey {
  key: string;
  values: { text: string; weight: Weight; filter: Filter }[];
  omitted: number;
}

export interface HotLine extends Heat {
  file: string;
  line: number;
}

export interface Source {
  lines: HotLine[];
  file: string;
  found?: string;
  text?: string[];
}

export interface Instruction {
  address: string;
  bytes: string;
  text: string;
  target?: string;
  function?: string;
  file?: string;
  line?: number;
  source?: string;
  heat?: Heat;
}

export interface Assembly {
  functions: string[];
  listing: { function: string; binary: string; note?: string; instructions: Instruction[] };
}

export interface Facts {
  id: number;
  name: string;
  base: boolean;
  format: string;
  time: number;
  duration: string;
  period: string;
  samples: number;
  locations: number;
  totals: { type: string; total: string }[];
  comments: string[];
  mappings: { range: string; offset: string; path: string; buildId: string }[];
}

export interface Synced {
  report: Report;
  findingKeys: string[];
  changed: boolean;
}

interface Query<Result, Args = unknown> {
  args: { view: View } & Args;
  result: Result;
}

export interface Requests {
  open: { args: object; result: { profiles: number[]; refused: string[] } };
  close: { args: { profiles: number[] }; result: null };
  override: { args: { file: number; use: boolean }; result: null };
  sync: { args: { audit: boolean }; result: Synced };
  summary: Query<Summary>;
  flame: Query<FlameColumns, { window: FlameWindow; tree: TreeName }>;
  search: Query<{ weight: Weight; frames: Uint8Array }>;
  match: Query<Place & { name: string; count: number }, { n: number; name?: string }>;
  table: Query<TableColumns>;
  top: Query<Top, { limit: number }>;
  detail: Query<{ frame?: WeighedFrame; id: number; stack: StackEntry[] }>;
  graph: Query<Graph, { limit: number }>;
  labels: Query<LabelKey[]>;
  facts: Query<Facts[]>;
  source: Query<Source, { file: string }>;
  assembly: Query<Assembly, { listing: number }>;
}

export type Op = keyof Requests;
export type Args<K extends Op> = Requests[K]["args"];
export type Result<K extends Op> = Requests[K]["result"];
