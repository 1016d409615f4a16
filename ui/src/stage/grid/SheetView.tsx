import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { onDemand } from "../../parts/later";
import { Trouble } from "../../parts/Trouble";
import { edgesOf, positionAt, positions, rowsInView, useViewport } from "../../parts/useViewport";
import type { Grid, GridRow, GridSheet, Showing } from "../../protocol";
import { showPart } from "../../store/stage";
import { useBlocks } from "../../store/useBlocks";
import { t } from "../../words";
import { AskButton } from "../Tools";
import { cellId, HeadRow, type Layout, ROW_HEIGHT, SheetRow } from "./SheetRow";
import { columnName, corners, moved, only, type Place, type Selection } from "./selection";

const ChartView = onDemand(async () => (await import("./ChartView")).ChartView);

const words = t.stage;
const PIXELS_PER_LETTER = 7.4;
/** Cells are larger here than in Excel, and charts are not. */
const CHART_SCALE = 0.85;
const USUAL_WIDTH = 9;
/** Empty rows and columns fill the screen, as in a spreadsheet. */
const FEWEST_ROWS = 50;
const FEWEST_COLUMNS = 26;

interface Props {
  showing: Showing;
  grid: Grid;
  sheet: GridSheet;
  position: number;
  selection: Selection;
  onSelect: (selection: Selection) => void;
  onDrawn: () => void;
}

export function SheetView({ showing, grid, sheet, position, selection, onSelect, onDrawn }: Props): JSX.Element {
  const [scroller, viewport] = useViewport<HTMLDivElement>();
  const edges = useMemo(() => {
    const widths = positions(0, Math.max(sheet.widths.length, FEWEST_COLUMNS)).map(
      (column) => sheet.widths[column] ?? USUAL_WIDTH,
    );
    return edgesOf(widths.map((letters) => Math.round(Math.max(letters, 2) * PIXELS_PER_LETTER) + 6));
  }, [sheet]);
  const rows = Math.max(sheet.rows, FEWEST_ROWS, ...sheet.charts.map(({ to: [row] }) => row + 1));
  const gutter = Math.max(String(rows).length, 3) * 8 + 22;
  // What is frozen must leave room for the rest.
  const frozenRows = sheet.frozen_rows * ROW_HEIGHT < viewport.height / 2 ? sheet.frozen_rows : 0;
  const frozenColumns = (edges[sheet.frozen_columns] ?? Infinity) < viewport.width / 2 ? sheet.frozen_columns : 0;
  const columns = positions(
    Math.max(positionAt(edges, viewport.left), frozenColumns),
    positionAt(edges, viewport.left + viewport.width) + 1,
  );
  const layout: Layout = {
    edges,
    gutter,
    frozenColumns,
    columns,
    looks: grid.looks,
    selected: corners(selection),
    focus: selection.focus,
  };

  const [pinned, inView] = [
    positions(0, frozenRows),
    rowsInView(viewport, ROW_HEIGHT, rows).filter((row) => row >= frozenRows),
  ];
  const load = async (first: number, count: number): Promise<GridRow[]> =>
    (await showPart(showing, { type: "rows", sheet: position, first, count })).rows;
  const { at, failure } = useBlocks(load, [...inView, ...pinned, selection.focus.row, selection.anchor.row], grid);
  const isDrawn = sheet.rows === 0 || at(inView[0] ?? 0) !== undefined;
  useEffect(() => void (isDrawn && onDrawn()), [isDrawn]);

  useLayoutEffect(() => {
    const { row, column } = selection.focus;
    const nearest = (now: number, start: number, end: number, covered: number, room: number): number =>
      start < covered ? now : Math.min(Math.max(now, end - room), start - covered);
    const [left = 0, right = 0] = edges.slice(column);
    if (viewport.width === 0) return;
    const top = nearest(
      viewport.top,
      row * ROW_HEIGHT,
      (row + 2) * ROW_HEIGHT,
      frozenRows * ROW_HEIGHT,
      viewport.height,
    );
    const isFar = Math.abs(top - viewport.top) > 2 * ROW_HEIGHT;
    scroller.current?.scrollTo({
      top: isFar ? row * ROW_HEIGHT - viewport.height / 2 : top,
      left: nearest(viewport.left, left, right + gutter, edges[frozenColumns] ?? 0, viewport.width),
    });
  }, [selection.focus.row, selection.focus.column, viewport.width === 0]);

  const last: Place = { row: Math.max(sheet.rows - 1, 0), column: Math.max(sheet.widths.length - 1, 0) };
  const onKeyDown = (event: KeyboardEvent): void => {
    const focus = moved(selection.focus, event, last, Math.floor(viewport.height / ROW_HEIGHT) - 2);
    if (!focus) return;
    event.preventDefault();
    onSelect(event.shiftKey ? { ...selection, focus } : only(focus));
  };
  const point = (event: MouseEvent): void => {
    const { row, column } = (event.target as Element).closest<HTMLElement>("[data-row], [data-column]")?.dataset ?? {};
    if (event.buttons !== 1 || (row ?? column) === undefined) return;
    const focus = { row: Number(row ?? 0), column: Number(column ?? 0) };
    // A heading stands for its whole row or column.
    const anchor = { row: Number(row ?? last.row), column: Number(column ?? last.column) };
    onSelect({ anchor: event.shiftKey || event.type === "mousemove" ? selection.anchor : anchor, focus });
  };

  // Past the last row, numbers go on from it.
  const removedAbove = sheet.rows - (at(sheet.rows - 1)?.number ?? sheet.rows);
  const numberOf = (row: number): number => at(row)?.number ?? row + 1 - (row >= sheet.rows ? removedAbove : 0);
  const drawRow = (row: number): JSX.Element => (
    <SheetRow key={row} position={row} number={numberOf(row)} row={at(row)} layout={layout} />
  );
  const [from, to] = layout.selected.map(({ row, column }) => columnName(column) + numberOf(row));
  const address = from === to ? `${from}` : `${from}:${to}`;
  const isGone = sheet.change === "removed" || layout.selected.some(({ row }) => at(row)?.change === "removed");
  const isFocusDrawn =
    [...pinned, ...inView].includes(selection.focus.row) &&
    (columns.includes(selection.focus.column) || selection.focus.column < frozenColumns);
  return (
    <>
      <div class="stage-tools entry-bar">
        <span class="address">{address}</span>
        <Entry row={at(selection.focus.row)} column={selection.focus.column} />
        <AskButton
          showing={showing}
          place={
            isGone ? null : () => [...(sheet.name ? [words.sheet(sheet.name)] : []), words.range(address, from !== to)]
          }
        />
      </div>
      {failure && <Trouble failure={failure} />}
      <div class="sheet" ref={scroller}>
        {/* biome-ignore lint/a11y/useSemanticElements: only the cells in view exist, each at its own place */}
        <div
          role="grid"
          tabIndex={0}
          aria-label={sheet.name || showing.source.path}
          aria-readonly
          aria-multiselectable
          aria-rowcount={rows + 1}
          aria-colcount={edges.length}
          aria-activedescendant={isFocusDrawn ? cellId(selection.focus) : undefined}
          style={{ height: `${(rows + 1) * ROW_HEIGHT}px`, width: `${gutter + (edges.at(-1) ?? 0)}px` }}
          onKeyDown={onKeyDown}
          onMouseDown={point}
          onMouseMove={point}
        >
          <div class="pinned-rows" style={{ height: `${(frozenRows + 1) * ROW_HEIGHT}px` }}>
            <HeadRow layout={layout} />
            {pinned.map(drawRow)}
          </div>
          {inView.map(drawRow)}
        </div>
        {sheet.charts.map((chart, index) => {
          const [[top, left], [bottom, right]] = [chart.from, chart.to];
          const [x = 0, end = 0] = [edges[left], edges[right] ?? edges.at(-1)];
          const style = {
            top: `${(top + 1) * ROW_HEIGHT}px`,
            left: `${gutter + x}px`,
            width: `${Math.max((end - x) * CHART_SCALE, 240)}px`,
            height: `${Math.max(bottom - top, 8) * ROW_HEIGHT * CHART_SCALE}px`,
          };
          return (
            <div class="sheet-chart" key={index} style={style}>
              <ChartView chart={chart} />
            </div>
          );
        })}
      </div>
    </>
  );
}

/** What was typed into the cell, and what it held before. */
function Entry({ row, column }: { row?: GridRow; column: number }): JSX.Element {
  const cell = row?.cells.find((own) => own.column === column);
  const change = cell?.change;
  const old = change?.kind === "typed" ? (change.old_entry ?? change.old_text) : change?.old_text;
  return (
    <output class="entry wrapped" dir="auto" tabIndex={0}>
      {cell?.entry ?? cell?.text}
      {cell?.entry?.startsWith("=") && !cell.text && <small>{words.noResult}</small>}
      {change && <small>{words.was[change.kind](old || words.empty)}</small>}
    </output>
  );
}
