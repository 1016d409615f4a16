import { type Ask, Cell, Column, columnName, entry, Range, Row } from "./cells";
import { checkedOptions, checkedText, type OpenFile, strict } from "./file";

export interface Listed {
  id: number;
  name: string;
  isHidden: boolean;
}

export interface View {
  state?: string;
  xSplit?: number;
  ySplit?: number;
}

interface ColumnSettings {
  header?: string;
  key?: string;
  width?: number;
  style?: Record<string, unknown>;
}

interface Chart {
  type: string;
  data: string;
  at: string;
  title?: string;
}

/** ExcelJS takes a text here, for whether new rows look like their neighbours. Here they always do. */
type RowOptions = { charts?: boolean } | string;

function rowOptions(options: RowOptions = {}): object {
  return typeof options === "string" ? {} : checkedOptions(options, "charts");
}

export class Sheet {
  readonly #ask: Ask;
  readonly #listed: () => Listed | undefined;
  #keys: (string | undefined)[] = [];

  constructor(file: OpenFile, sheet: number) {
    this.#ask = (call) => file.ask({ act: "on", sheet, call });
    this.#listed = () => file.ask<Listed[]>({ act: "sheets" }).find(({ id }) => id === sheet);
  }

  #entries(rows: unknown[]): unknown[][] {
    return Array.from(rows, (row) => {
      if (Array.isArray(row)) return Array.from(row, entry);
      if (this.#keys.length === 0 || typeof row !== "object" || row === null)
        throw new TypeError("rows are arrays, as in addRows([[1, 2], [3, 4]]). For objects, use Object.values");
      return this.#keys.map((key) => entry(key === undefined ? null : (row as Record<string, unknown>)[key]));
    });
  }

  get name(): string {
    return this.#listed()?.name ?? "";
  }
  set name(name: string) {
    this.#ask({ act: "rename", name: checkedText(name) });
  }
  get state(): string {
    return this.#listed()?.isHidden ? "hidden" : "visible";
  }
  get rowCount(): number {
    return this.#ask<number>({ act: "last_row" });
  }
  get columnCount(): number {
    return this.#ask<number>({ act: "last_column" });
  }

  getCell(address: string | number, column?: number): Cell {
    return strict("cell", new Cell(this.#ask, column === undefined ? String(address) : columnName(column) + address));
  }
  getRange(address: string): Range {
    return strict("range", new Range(this.#ask, address));
  }
  getRow(number: number): Row {
    return strict("row", new Row(this.#ask, number));
  }
  getColumn(wanted: string | number): Column {
    const number = typeof wanted === "number" ? wanted : this.#keys.indexOf(wanted) + 1;
    return strict("column", new Column(this.#ask, typeof wanted === "string" && !number ? wanted : columnName(number)));
  }

  /** Only those that hold something. */
  eachRow(...given: unknown[]): void {
    const visit = given.at(-1) as (row: Row, number: number) => void;
    for (let number = 1, last = this.rowCount; number <= last; number++) {
      const row = this.getRow(number);
      if (row.values.length > 0) visit(row, number);
    }
  }

  addRows(rows: unknown[], options?: RowOptions): void {
    this.#ask({ act: "add_rows", rows: this.#entries(rows), ...rowOptions(options) });
  }
  addRow(row: unknown): Row {
    return this.getRow(this.#ask({ act: "add_rows", rows: this.#entries([row]) }));
  }
  insertRows(at: number, rows: unknown[], options?: RowOptions): void {
    this.#ask({ act: "insert_rows", row: at, rows: this.#entries(rows), ...rowOptions(options) });
  }
  insertRow(at: number, row: unknown): Row {
    this.insertRows(at, [row]);
    return this.getRow(at);
  }
  deleteRows(at: number, count = 1): void {
    this.#ask({ act: "delete_rows", row: at, count });
  }
  spliceRows(at: number, count: number, ...rows: unknown[]): void {
    // Inserting first keeps the ranges that end in the deleted rows.
    this.insertRows(at + count, rows);
    this.deleteRows(at, count);
  }

  mergeCells(address: string): void {
    this.#ask({ act: "merge", at: checkedText(address) });
  }
  addChart(chart: Chart): void {
    this.#ask({ act: "add_chart", ...checkedOptions(chart, "type", "data", "at", "title") });
  }
  set views([view]: View[]) {
    const isFrozen = view?.state === "frozen";
    this.#ask({ act: "freeze", rows: (isFrozen && view.ySplit) || 0, columns: (isFrozen && view.xSplit) || 0 });
  }
  set autoFilter(range: string | { from: string; to: string }) {
    this.#ask({ act: "filter", at: typeof range === "string" ? range : `${range.from}:${range.to}` });
  }
  get columns(): Column[] {
    return Array.from({ length: this.columnCount }, (_, at) => this.getColumn(at + 1));
  }
  set columns(all: ColumnSettings[]) {
    this.#keys = all.map(({ key }) => key);
    all.forEach((settings, at) => {
      const { header, width, style } = checkedOptions(settings, "header", "key", "width", "style");
      if (header !== undefined) this.getCell(1, at + 1).value = header;
      Object.assign(this.getColumn(at + 1), width !== undefined && { width }, style && { style });
    });
  }
}
