// Cells by their positions, from 0.

export interface Place {
  row: number;
  column: number;
}

/** From where it was begun to the cell that is shown in the bar. */
export interface Selection {
  anchor: Place;
  focus: Place;
}

export const only = (place: Place): Selection => ({ anchor: place, focus: place });

export const columnName = (column: number): string =>
  column < 0 ? "" : columnName(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));

/** Its top left and bottom right cells. */
export function corners({ anchor, focus }: Selection): [Place, Place] {
  const corner = (pick: typeof Math.min): Place => ({
    row: pick(anchor.row, focus.row),
    column: pick(anchor.column, focus.column),
  });
  return [corner(Math.min), corner(Math.max)];
}

/** Where a key leads from `place`, as in a spreadsheet. `last` is the last cell. */
export function moved(
  { row, column }: Place,
  { key, ctrlKey, metaKey }: KeyboardEvent,
  last: Place,
  screenful: number,
): Place | null {
  const step = ctrlKey || metaKey ? Number.MAX_SAFE_INTEGER : 1;
  const far = step > 1 ? step : 0;
  const [down, right] =
    {
      ArrowUp: [-step, 0],
      ArrowDown: [step, 0],
      ArrowLeft: [0, -step],
      ArrowRight: [0, step],
      PageUp: [-screenful, 0],
      PageDown: [screenful, 0],
      Home: [-far, -column],
      End: [far, last.column],
    }[key] ?? [];
  if (down === undefined || right === undefined) return null;
  const within = (wanted: number, most: number): number => Math.max(Math.min(wanted, most), 0);
  return { row: within(row + down, last.row), column: within(column + right, last.column) };
}
