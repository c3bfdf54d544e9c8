// The view, as core/query/views/view.go defines it. Absent fields have their zero value.

export type Granularity = "" | "line" | "file" | "package";
export type Tab = "" | "neighbours" | "graph";
export type Panel = "" | "source" | "assembly" | "labels" | "checks" | "facts";
export type SortColumn = "" | "total" | "name" | "before" | "after";
export type FrameFilterKind = "focus" | "ignore" | "hide" | "show-from";

export interface Filter {
  kind: FrameFilterKind | "collapse-recursion" | "only-my-code" | "label" | "ignore-label" | "finding";
  pattern?: string;
  match?: "" | "text" | "regexp";
  by?: Granularity;
  key?: string;
  range?: { min: string; max: string };
}

/** A row, and a point in it as a fraction of the root's width. */
export interface Position {
  depth: number;
  at: number;
}

export interface Zoom {
  from: number;
  to: number;
  depth?: number;
}

export interface View {
  profiles?: number[];
  base?: number[];
  normalize?: boolean;
  sampleType?: string;
  granularity?: Granularity;
  filters?: Filter[];
  groupBy?: string;
  showAllocators?: boolean;
  inverted?: boolean;
  alphabetical?: boolean;
  search?: string;
  searchRegexp?: boolean;
  selected?: string;
  box?: Position;
  zoom?: Zoom;
  tab?: Tab;
  panel?: Panel;
  sort?: SortColumn;
  ascending?: boolean;
}

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
const isFlag: Check = (value) => value === true;
const isIndex: Check = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
const isFraction: Check = (value) => typeof value === "number" && value >= 0 && value <= 1;
const oneOf =
  (...allowed: string[]): Check =>
  (value) =>
    allowed.includes(value as string);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.length > 0 && value.every(check);
const shaped =
  (fields: Record<string, Check>): Check =>
  (value) =>
    value instanceof Object && Object.entries(fields).every(([name, check]) => check(Reflect.get(value, name)));
const isZoom = shaped({ from: isFraction, to: isFraction, depth: optional(isIndex) });

const checks: Record<keyof View, Check> = {
  profiles: listOf(isIndex),
  base: listOf(isIndex),
  normalize: isFlag,
  sampleType: isText,
  granularity: oneOf("line", "file", "package"),
  filters: listOf(shaped({ kind: isText, pattern: optional(isText), key: optional(isText) })),
  groupBy: isText,
  showAllocators: isFlag,
  inverted: isFlag,
  alphabetical: isFlag,
  search: isText,
  searchRegexp: isFlag,
  selected: isText,
  box: shaped({ depth: isIndex, at: isFraction }),
  zoom: (value) => isZoom(value) && (value as Zoom).from < (value as Zoom).to,
  tab: oneOf("neighbours", "graph"),
  panel: oneOf("source", "assembly", "labels", "checks", "facts"),
  sort: oneOf("total", "name", "before", "after"),
  ascending: isFlag,
};

/** Keeps the well-formed fields that are not zero, in a fixed order, so that equal views have equal JSON. */
export function canonical(view: object): View {
  const fields = Object.entries(checks).map(([name, check]) => [name, Reflect.get(view, name), check] as const);
  return Object.fromEntries(fields.filter(([, value, check]) => value !== "" && check(value)));
}

/** The part of a view on which figures depend. */
export function figuresOf(view: View): View {
  const { profiles, base, normalize, sampleType, granularity, filters, groupBy, showAllocators } = view;
  return canonical({ profiles, base, normalize, sampleType, granularity, filters, groupBy, showAllocators });
}
