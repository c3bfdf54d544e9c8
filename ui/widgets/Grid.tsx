// A table that renders only the rows in sight.
// biome-ignore-all lint/a11y/useSemanticElements: rows are placed by position, which table elements do not allow
// biome-ignore-all lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the grid has the focus and the keys
import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";
import { watchSurface } from "./surface";

const rowHeight = 24;
const overscan = 6;

export interface GridColumn {
  title: string;
  /** A CSS grid track. */
  width: string;
  numeric?: boolean;
  sorted?: "ascending" | "descending";
  onSort?: () => void;
}

interface Props {
  label: string;
  class?: string;
  columns: GridColumn[];
  count: number;
  /** One cell per column. */
  cells: (row: number) => ComponentChildren[];
  rowClass?: (row: number) => string;
  /** The current row, or -1. It is kept in sight. */
  active: number;
  onActive: (row: number) => void;
  /** Enter or a double click. */
  onOpen?: (row: number) => void;
  onMenu?: (row: number, at: { x: number; y: number }) => void;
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

export function Grid(props: Props): JSX.Element {
  const { label, columns, count, cells, rowClass, active, onActive, onOpen, onMenu } = props;
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);
  const scroll = useSignal(0);
  const surface = useSignal({ width: 0, height: 0, ratio: 1 });
  useLayoutEffect(() => watchSurface(ref.current as HTMLElement, surface), [surface]);
  useLayoutEffect(() => {
    if (active < 0) return;
    const grid = ref.current as HTMLElement;
    const [top, room] = [active * rowHeight, grid.clientHeight - 2 * rowHeight];
    const nearest = Math.max(top - room, Math.min(grid.scrollTop, top));
    grid.scrollTop = Math.abs(nearest - grid.scrollTop) > 2 * rowHeight ? top - room / 2 : nearest;
    scroll.value = grid.scrollTop;
  }, [active, scroll]);

  const page = Math.ceil(surface.value.height / rowHeight);
  const first = Math.max(0, Math.min(count - page, Math.floor(scroll.value / rowHeight)) - overscan);
  const rows = Array.from({ length: Math.min(count - first, page + 2 * overscan) }, (_, i) => first + i);
  const gridTemplateColumns = columns.map((column) => column.width).join(" ");

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== ref.current || !count) return;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page - 2, PageUp: 2 - page, Home: -count, End: count };
    const step = steps[event.key as keyof typeof steps];
    const place = document.getElementById(`${id}-${active}`)?.getBoundingClientRect();
    if (step) onActive(Math.max(0, Math.min(count - 1, active + step)));
    else if (event.key === "Enter" && active >= 0) onOpen?.(active);
    else if (["m", "ContextMenu"].includes(event.key) && place)
      onMenu?.(active, { x: place.left + 40, y: place.bottom });
    else return;
    event.preventDefault();
  };

  return (
    <div
      ref={ref}
      class={`grid ${props.class ?? ""}`}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={count + 1}
      aria-activedescendant={rows.includes(active) ? `${id}-${active}` : undefined}
      onKeyDown={onKeyDown}
      onScroll={(event) => {
        scroll.value = event.currentTarget.scrollTop;
      }}
    >
      <div class="grid-head" role="row" aria-rowindex={1} style={{ gridTemplateColumns }}>
        {columns.map((column, i) => (
          <Heading key={i} {...column} />
        ))}
      </div>
      <div class="grid-body" role="rowgroup" style={{ height: `${count * rowHeight}px` }}>
        {rows.map((row) => (
          <div
            key={row}
            id={`${id}-${row}`}
            class={`grid-row ${rowClass?.(row) ?? ""}`}
            role="row"
            aria-rowindex={row + 2}
            aria-selected={row === active}
            style={{ gridTemplateColumns, top: `${row * rowHeight}px` }}
            onClick={() => onActive(row)}
            onMouseDown={(event) => event.detail > 1 && event.preventDefault()} // or a double click selects a word
            onDblClick={() => onOpen?.(row)}
            onContextMenu={(event) => {
              if (!onMenu) return;
              event.preventDefault();
              onActive(row);
              onMenu(row, { x: event.clientX, y: event.clientY });
            }}
          >
            {cells(row).map((cell, i) => (
              <div key={i} role="gridcell" class={columns[i].numeric ? "number" : undefined}>
                {cell}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
