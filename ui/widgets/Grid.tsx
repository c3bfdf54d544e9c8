// A table that renders only the rows in sight.
// biome-ignore-all lint/a11y/useSemanticElements: rows are placed by position, which table elements do not allow
// biome-ignore-all lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the grid has the focus and the keys
// biome-ignore-all lint/a11y/useAriaPropsSupportedByRole lint/a11y/noStaticElementInteractions lint/a11y/noNoninteractiveTabindex: the linter cannot see a role that is chosen
import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { clamp } from "./clamp";
import { Icon } from "./Icon";
import { narrow } from "./narrow";
import { unmeasured, watchSurface } from "./surface";

/** How many rows are rendered beyond each edge, so that scrolling shows no gap. */
const overscan = 6;
/** How far from a row's left edge the keyboard opens its menu, in pixels. */
const menuIndent = 40;

export interface GridColumn {
  title: string;
  /** A CSS grid track. */
  width: string;
  numeric?: boolean;
  /** Left out in a narrow window. */
  optional?: boolean;
  sorted?: "ascending" | "descending";
  onSort?: () => void;
}

/** A row's place in a tree. All count from 1, and a row without children is neither expanded nor not. */
export interface Branch {
  "aria-level": number;
  "aria-posinset": number;
  "aria-setsize": number;
  "aria-expanded"?: boolean;
}

interface Props {
  label: string;
  class?: string;
  columns: GridColumn[];
  count: number;
  /** One cell per column. `rendered` are the rows in sight, and a few beyond. */
  cells: (row: number, rendered: number[]) => ComponentChildren[];
  /** Makes the grid a tree. */
  branch?: (row: number) => Branch;
  rowClass?: (row: number) => string;
  /** The current row, or -1. It is kept in sight. */
  active: number;
  onActive: (row: number) => void;
  /** Enter, a double click, or a tap on the current row. */
  onOpen?: (row: number) => void;
  onMenu?: (row: number, at: { x: number; y: number }) => void;
  /** Gets each key first, and tells whether it has dealt with it. */
  onKey?: (event: KeyboardEvent) => boolean;
}

function Heading({ title, numeric, sorted, onSort }: GridColumn): JSX.Element {
  return (
    <div role="columnheader" class={numeric ? "number" : undefined} aria-sort={sorted}>
      {onSort ? (
        <button type="button" onClick={onSort}>
          {title}
          {sorted && <Icon name={sorted === "ascending" ? "up" : "down"} />}
        </button>
      ) : (
        title
      )}
    </div>
  );
}

/** In pixels. The style sheets choose it, and the heading is as high as a row. */
const rowHeightOf = (grid: HTMLElement): number => (grid.firstElementChild as HTMLElement).offsetHeight;

/**
 * Scrolls just enough to show a row that is nearly in sight, and puts a distant one in the middle.
 * It does the latter too if the grid has just grown by many pixels.
 */
function scrollToRow(grid: HTMLElement, row: number, growth = 0): void {
  const rowHeight = rowHeightOf(grid);
  const top = row * rowHeight;
  const room = grid.clientHeight - 2 * rowHeight; // all but the heading and the row itself
  const nearest = clamp(grid.scrollTop, top - room, top);
  const distant = Math.max(growth, Math.abs(nearest - grid.scrollTop)) > 2 * rowHeight;
  grid.scrollTop = distant ? top - room / 2 : nearest;
}

/** The second press of a double click would select a word. */
function preventWordSelection(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

export function Grid(props: Props): JSX.Element {
  const { label, columns, count, cells, branch, rowClass, active, onActive, onOpen, onMenu, onKey } = props;
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);
  const scroll = useSignal(0);
  const surface = useSignal(unmeasured);
  useLayoutEffect(() => watchSurface(ref.current as HTMLElement, surface), [surface]);
  useLayoutEffect(() => {
    if (active < 0) return;
    const grid = ref.current as HTMLElement;
    scrollToRow(grid, active);
    scroll.value = grid.scrollTop;
  }, [active, scroll]);

  // A current row that is in sight stays so when the grid's height changes.
  const { height } = surface.value;
  const lastHeight = useRef(0);
  useLayoutEffect(() => {
    const grid = ref.current as HTMLElement;
    const before = lastHeight.current;
    lastHeight.current = height;
    if (active < 0) return;
    const offset = active * rowHeightOf(grid) - scroll.peek();
    if (offset < 0 || offset >= before) return;
    scrollToRow(grid, active, height - before);
    scroll.value = grid.scrollTop;
  }, [height]);

  // It changes only with the window's size. Until the grid has been measured, any will do.
  const rowHeight = useMemo(() => (ref.current && rowHeightOf(ref.current)) || 24, [surface.value]);
  const rowsInSight = Math.ceil(height / rowHeight);
  const firstInSight = Math.min(count - rowsInSight, Math.floor(scroll.value / rowHeight));
  const firstRendered = Math.max(0, firstInSight - overscan);
  const renderedCount = Math.min(count - firstRendered, rowsInSight + 2 * overscan);
  const rows = Array.from({ length: renderedCount }, (_, i) => firstRendered + i);
  const isShown = (column: GridColumn): boolean => !(column.optional && narrow.value);
  const shownColumns = columns.filter(isShown);
  const gridTemplateColumns = shownColumns.map((column) => column.width).join(" ");
  const byTouch = useRef(false);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== ref.current || !count) return;
    const plain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (plain && onKey?.(event)) {
      event.preventDefault();
      return;
    }
    const page = rowsInSight - 2; // the heading hides one row, and one stays in sight
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -count, End: count }[event.key];
    const activeRect = document.getElementById(`${id}-${active}`)?.getBoundingClientRect();
    if (step) {
      onActive(clamp(active + step, 0, count - 1));
    } else if (event.key === "Enter" && active >= 0) {
      onOpen?.(active);
    } else if (["m", "ContextMenu"].includes(event.key) && activeRect) {
      onMenu?.(active, { x: activeRect.left + menuIndent, y: activeRect.bottom });
    } else {
      return;
    }
    event.preventDefault();
  };

  return (
    <div
      ref={ref}
      class={`grid ${props.class ?? ""}`}
      role={branch ? "treegrid" : "grid"}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={count + 1}
      aria-activedescendant={rows.includes(active) ? `${id}-${active}` : undefined}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        byTouch.current = event.pointerType === "touch";
      }}
      onScroll={(event) => {
        scroll.value = event.currentTarget.scrollTop;
      }}
    >
      <div class="grid-head" role="row" aria-rowindex={1} style={{ gridTemplateColumns }}>
        {shownColumns.map((column, i) => (
          <Heading key={i} {...column} />
        ))}
      </div>
      <div class="grid-body" role="rowgroup" style={{ height: `calc(${count} * var(--row-height))` }}>
        {rows.map((row) => (
          <div
            key={row}
            id={`${id}-${row}`}
            class={`grid-row ${rowClass?.(row) ?? ""}`}
            role="row"
            aria-rowindex={row + 2}
            aria-selected={row === active}
            {...branch?.(row)}
            style={{ gridTemplateColumns, top: `calc(${row} * var(--row-height))` }}
            onClick={() => (byTouch.current && row === active && onOpen ? onOpen(row) : onActive(row))}
            onMouseDown={preventWordSelection}
            onDblClick={() => byTouch.current || onOpen?.(row)}
            onContextMenu={(event) => {
              if (!onMenu) return;
              event.preventDefault();
              onActive(row);
              onMenu(row, { x: event.clientX, y: event.clientY });
            }}
          >
            {cells(row, rows).map(
              (cell, i) =>
                isShown(columns[i]) && (
                  <div key={i} role="gridcell" class={columns[i].numeric ? "number" : undefined}>
                    {cell}
                  </div>
                ),
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
