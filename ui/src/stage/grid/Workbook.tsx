import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Spinner } from "../../parts/Icon";
import { stepThroughTabs } from "../../parts/tabs";
import type { Grid, GridChanges, Showing, Spot } from "../../protocol";
import { t } from "../../words";
import { Finder, PlaceStepper } from "../Tools";
import { SheetView } from "./SheetView";
import { only, type Selection } from "./selection";
import "../../styles/grid.css";

const words = t.stage;
const START = only({ row: 0, column: 0 });

interface Props {
  showing: Showing;
  grid: Grid;
  /** The first rows are on screen. */
  onDrawn: () => void;
}

export function Workbook({ showing, grid, onDrawn }: Props): JSX.Element {
  const { sheets, changes } = grid;
  const [firstChange] = changes?.spots ?? [];
  const [[chosen, selection], choose] = useState<[number, Selection]>(
    firstChange
      ? [firstChange.sheet, only(firstChange)]
      : [
          Math.max(
            sheets.findIndex(({ is_hidden }) => !is_hidden),
            0,
          ),
          START,
        ],
  );
  const position = Math.min(chosen, sheets.length - 1);
  const sheet = sheets[position];
  if (!sheet) return <p class="stage-note hint">{t.files.emptyFile}</p>;
  const goTo = (spot?: Spot): void => spot && choose([spot.sheet, only(spot)]);
  return (
    <>
      {changes && <Summary grid={grid} changes={changes} onGo={goTo} />}
      <SheetView
        key={position}
        {...{ showing, grid, sheet, position, selection, onDrawn }}
        onSelect={(next) => choose([position, next])}
      />
      <div class="stage-foot sheet-foot">
        {sheet.name && (
          <div class="sheet-tabs" role="tablist" aria-label={words.sheets} onKeyDown={stepThroughTabs}>
            {sheets.map(({ name, is_hidden, change }, index) => (
              <button
                type="button"
                role="tab"
                key={index}
                class={change ?? ""}
                aria-selected={index === position}
                onClick={() => choose([index, START])}
              >
                <bdi>{is_hidden ? t.documents.hidden(name) : name}</bdi>
                {change && <small>{words.fate[change]}</small>}
                {!change && changes?.spots.some((spot) => spot.sheet === index) && (
                  <span class="dot" role="img" aria-label={t.undo.kind.modified} />
                )}
              </button>
            ))}
          </div>
        )}
        <span class="row-count">{grid.is_start ? <Spinner /> : !changes && words.rows(sheet.rows)}</span>
        <Finder showing={showing} onFound={(found, at) => goTo(found?.in_cells[at])} />
      </div>
    </>
  );
}

function Summary({
  grid,
  changes,
  onGo,
}: {
  grid: Grid;
  changes: GridChanges;
  onGo: (spot?: Spot) => void;
}): JSX.Element {
  const [at, setAt] = useState(0);
  const sheetsThatWere = (fate: string): number => grid.sheets.filter(({ change }) => change === fate).length;
  const counts = { sheets_added: sheetsThatWere("added"), sheets_removed: sheetsThatWere("removed"), ...changes };
  const parts = (Object.keys(words.cells) as (keyof typeof words.cells)[]).filter((kind) => counts[kind] > 0);
  const go = (next: number): void => {
    setAt(next);
    onGo(changes.spots[next]);
  };
  return (
    <div class="stage-tools">
      <ul class="summary legend">
        {parts.map((kind) => (
          <li key={kind} class={kind}>
            {words.cells[kind](counts[kind])}
          </li>
        ))}
        {parts.length === 0 && <li>{t.documents.sameCells}</li>}
      </ul>
      {changes.spots.length > 1 && <PlaceStepper at={at} count={changes.spots.length} onGo={go} />}
    </div>
  );
}
