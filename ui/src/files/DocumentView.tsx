import type { ComponentChildren, JSX } from "preact";
import type { Cell, Passage } from "../protocol";
import { t } from "../words";

const words = t.documents;
/** Scattered cells would make a vast grid. */
const MOST_COLUMNS = 60;
const MOST_ROWS = 500;

export function DocumentView({ passages }: { passages: Passage[] }): JSX.Element {
  return (
    <div class="document">
      {passages.map((passage, index) => (
        <PassageView key={index} passage={passage} />
      ))}
    </div>
  );
}

function PassageView({ passage }: { passage: Passage }): JSX.Element {
  switch (passage.type) {
    case "heading":
      return (
        <h4 class={`level-${passage.level}`} dir="auto">
          {passage.text}
        </h4>
      );
    case "paragraph":
      return <p dir="auto">{passage.text}</p>;
    case "item":
      return (
        <p class="item" dir="auto" style={{ marginInlineStart: `${passage.depth * 1.2}em` }}>
          <span>{passage.marker}</span> {passage.text}
        </p>
      );
    case "page":
      return (
        <p class="hint divider">
          {words.page(passage.number)}
          {passage.scan && ` · ${words.scan}`}
        </p>
      );
    case "slide":
      return <p class="hint divider">{words.slide(passage.number)}</p>;
    case "table":
      return (
        <Grid>
          {passage.rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((text, column) => (
                <td key={column} dir="auto">
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </Grid>
      );
    case "sheet":
      return (
        <>
          <h4 dir="auto">{passage.hidden ? words.hidden(passage.name) : passage.name}</h4>
          {passage.cells.length > 0 ? <Sheet cells={passage.cells} /> : <p class="hint">{t.files.emptyInside}</p>}
        </>
      );
  }
}

export function Grid({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="grid" tabIndex={0}>
      <table>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

const letters = (column: number): string =>
  column < 0 ? "" : letters(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));

/** Rows and columns that hold nothing are left out. */
function Sheet({ cells }: { cells: Cell[] }): JSX.Element {
  const used = (side: "row" | "column"): number[] =>
    [...new Set(cells.map((cell) => cell[side]))].sort((a, b) => a - b);
  const [allRows, allColumns] = [used("row"), used("column")];
  const columns = allColumns.slice(0, MOST_COLUMNS);
  const at = new Map(cells.map((cell) => [`${cell.row} ${cell.column}`, cell]));
  const show = (row: number, column: number): JSX.Element => {
    const cell = at.get(`${row} ${column}`);
    const formula = cell?.formula ? `=${cell.formula}` : undefined;
    return (
      <td key={column} class={cell?.is_number ? "number" : ""} title={formula}>
        {cell?.text || formula}
      </td>
    );
  };
  return (
    <>
      <Grid>
        <tr>
          <td />
          {columns.map((column) => (
            <th scope="col" key={column}>
              {letters(column)}
            </th>
          ))}
        </tr>
        {allRows.slice(0, MOST_ROWS).map((row) => (
          <tr key={row}>
            <th scope="row">{row + 1}</th>
            {columns.map((column) => show(row, column))}
          </tr>
        ))}
      </Grid>
      {(allRows.length > MOST_ROWS || allColumns.length > MOST_COLUMNS) && <p class="hint">{t.files.partial}</p>}
    </>
  );
}
