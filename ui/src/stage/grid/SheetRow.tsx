// biome-ignore-all lint/a11y/useSemanticElements: only the cells in view exist, each at its own place
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active cell

import type { CSSProperties, JSX } from "preact";
import { positions } from "../../parts/useViewport";
import type { CellLook, GridCell, GridRow } from "../../protocol";
import { t } from "../../words";
import { columnName, type Place } from "./selection";

export const ROW_HEIGHT = 24;
const SIGNS = { added: "+", removed: "−" };

export interface Layout {
  /** Where each column starts, and the width of the rows' numbers, in pixels. */
  edges: number[];
  gutter: number;
  frozenColumns: number;
  /** The others that are in view. */
  columns: number[];
  looks: CellLook[];
  selected: [Place, Place];
  focus: Place;
}

export const cellId = ({ row, column }: Place): string => `cell-${row}-${column}`;

function box({ edges, gutter }: Layout, first: number, last = first): CSSProperties {
  const left = edges[first] ?? 0;
  return { left: `${gutter + left}px`, width: `${(edges[last + 1] ?? left) - left}px` };
}

function Pinned({ layout, children }: { layout: Layout; children: (JSX.Element | null)[] }): JSX.Element {
  return (
    <div class="pinned-cells" style={{ width: `${layout.gutter + (layout.edges[layout.frozenColumns] ?? 0)}px` }}>
      {children}
    </div>
  );
}

export function HeadRow({ layout }: { layout: Layout }): JSX.Element {
  const [first, last] = layout.selected;
  const heading = (column: number): JSX.Element => (
    <div
      role="columnheader"
      key={column}
      aria-colindex={column + 2}
      data-column={column}
      class={column >= first.column && column <= last.column ? "lit" : ""}
      style={box(layout, column)}
    >
      {columnName(column)}
    </div>
  );
  const corner = (
    <div
      role="columnheader"
      key="corner"
      aria-colindex={1}
      aria-label={t.stage.row}
      style={{ width: `${layout.gutter}px` }}
    />
  );
  return (
    <div role="row" aria-rowindex={1}>
      <Pinned layout={layout}>{[corner, ...positions(0, layout.frozenColumns).map(heading)]}</Pinned>
      {layout.columns.map(heading)}
    </div>
  );
}

export function SheetRow({
  position,
  number,
  row,
  layout,
}: {
  position: number;
  number: number;
  row?: GridRow;
  layout: Layout;
}): JSX.Element {
  const [first, last] = layout.selected;
  const isSelected = position >= first.row && position <= last.row;
  const cells = row?.cells ?? [];
  const draw = (column: number): JSX.Element | null => {
    const index = cells.findLastIndex((cell) => cell.column <= column);
    const nearest = cells[index];
    const cell = nearest && nearest.column + nearest.merged >= column ? nearest : undefined;
    // A merged cell is drawn once, also when it starts out of view.
    if (cell && cell.column < column && column !== layout.columns[0]) return null;
    const [start, end] = cell ? [cell.column, cell.column + cell.merged] : [column, column];
    const isFocus = position === layout.focus.row && layout.focus.column >= start && layout.focus.column <= end;
    const next = cells.find((own, at) => at > index && (own.text || own.entry))?.column ?? layout.edges.length - 1;
    return (
      <div
        role="gridcell"
        key={column}
        id={isFocus ? cellId(layout.focus) : undefined}
        aria-colindex={start + 2}
        aria-selected={isSelected && end >= first.column && start <= last.column}
        data-row={position}
        data-column={start}
        class={[cell?.change?.kind, isFocus && "focus"].filter(Boolean).join(" ")}
        style={{ ...box(layout, start, end), ...(cell && painted(cell, layout.looks[cell.look])) }}
      >
        {cell && (
          <Content
            cell={cell}
            room={runsOver(cell, layout.looks[cell.look]) ? box(layout, start, next - 1).width : undefined}
          />
        )}
      </div>
    );
  };
  const note = row?.change ? t.stage.fate[row.change] : row?.is_hidden && t.stage.hiddenRow;
  const heading = (
    <div
      role="rowheader"
      key="number"
      aria-colindex={1}
      data-row={position}
      class={isSelected ? "lit" : ""}
      title={note || undefined}
      style={{ width: `${layout.gutter}px` }}
    >
      {`${row?.change ? `${SIGNS[row.change]} ` : ""}${number}`}
    </div>
  );
  return (
    <div
      role="row"
      aria-rowindex={position + 2}
      class={row?.change ?? (row?.is_hidden ? "hidden-row" : "")}
      style={{ top: `${(position + 1) * ROW_HEIGHT}px` }}
    >
      <Pinned layout={layout}>{[heading, ...positions(0, layout.frozenColumns).map(draw)]}</Pinned>
      {layout.columns.map(draw)}
    </div>
  );
}

/** A text goes on over the empty cells to its right. */
const runsOver = (cell: GridCell, look?: CellLook): boolean =>
  !cell.is_number && cell.merged === 0 && (look?.align ?? "left") === "left";

function Content({
  cell: { text, entry, change },
  room,
}: {
  cell: GridCell;
  room: CSSProperties["width"];
}): JSX.Element {
  return (
    <span dir="auto" class={text ? "" : "pending"} style={{ maxWidth: room }}>
      {change?.old_text && change.old_text !== text && <del>{change.old_text}</del>}
      {text || (entry?.startsWith("=") && "ƒ")}
    </span>
  );
}

function painted(cell: GridCell, look?: CellLook): CSSProperties {
  const align = look?.align ?? (cell.is_number ? "right" : "left");
  return {
    justifyContent: { left: "flex-start", right: "flex-end" }[align] ?? align,
    fontWeight: look?.is_bold ? 600 : undefined,
    fontStyle: look?.is_italic ? "italic" : undefined,
    textDecoration: look?.is_struck ? "line-through" : look?.is_underlined ? "underline" : undefined,
    "--ink": look?.colour ?? undefined,
    "--fill": look?.fill ?? undefined,
    borderTop: look?.has_line_above ? "1px solid var(--rule)" : undefined,
    borderBottomColor: look?.has_line_below ? "var(--rule)" : undefined,
  };
}
