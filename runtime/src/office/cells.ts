// A sheet's cells, rows and columns. They hold only an address, and ask the worker for all else.

import { strict } from "./file";

export type Ask = <T>(call: object) => T;
type Look = Record<string, unknown>;

export function columnName(column: number): string {
  if (!Number.isInteger(column) || column < 1) throw new RangeError(`columns count from 1, so ${column} is none`);
  const letter = String.fromCharCode(65 + ((column - 1) % 26));
  return column > 26 ? columnName(Math.floor((column - 1) / 26)) + letter : letter;
}

const columnNumber = (name: string): number =>
  [...name.toUpperCase()].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);

/** As the worker takes a value. */
export function entry(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (value instanceof Date && !Number.isNaN(value.getTime())) return { date: value.getTime() };
  const { formula } = value as { formula?: unknown };
  if (typeof formula === "string") return { formula };
  const shown = typeof value === "object" && !(value instanceof Date) ? JSON.stringify(value) : String(value);
  throw new TypeError(`a cell takes a number, a text, true, false, a Date, null or {formula}, not ${shown}`);
}

function revived(value: unknown): unknown {
  const { date, formula, result } = (value ?? {}) as { date?: number; formula?: string; result?: unknown };
  if (date !== undefined) return new Date(date);
  return formula === undefined ? value : { formula, result: revived(result) };
}

/** Without what isn't set. A change to it is written back, so that `cell.font.bold = true` works. */
function live(look: Look, write: (changed: Look) => void): Look {
  const plain: Look = JSON.parse(JSON.stringify(look, (_, value) => value ?? undefined));
  return new Proxy(plain, {
    set(target, key, value): boolean {
      write({ [key]: value });
      return Reflect.set(target, key, value);
    },
  });
}

/** Any cells that can be given a look together. What is read is that of the first. */
export class Range {
  readonly #ask: Ask;
  readonly address: string;

  constructor(ask: Ask, address: string) {
    this.#ask = ask;
    this.address = address;
  }

  #part(name: string): Look {
    return live(this.style[name] as Look, (changed) => this.#change({ [name]: changed }));
  }
  #change(look: Look): void {
    this.#ask({ act: "set_look", at: this.address, look });
  }

  get style(): Look {
    return live(this.#ask({ act: "look", at: this.address }), (changed) => this.#change(changed));
  }
  set style(look: Look) {
    this.#change(look);
  }
  get numFmt(): string {
    return this.style.numFmt as string;
  }
  set numFmt(numFmt: string) {
    this.#change({ numFmt });
  }
  get font(): Look {
    return this.#part("font");
  }
  set font(font: Look) {
    this.#change({ font });
  }
  get fill(): Look {
    const fill = this.#part("fill");
    return fill.fgColor ? { type: "pattern", pattern: "solid", ...fill } : fill;
  }
  set fill(fill: Look | null) {
    if (fill && !fill.fgColor && Object.keys(fill).length > 0 && fill.pattern !== "none")
      throw new TypeError('a fill looks like {fgColor: {argb: "FFDDEBF7"}}');
    this.#change({ fill: fill ?? {} });
  }
  get alignment(): Look {
    return this.#part("alignment");
  }
  set alignment(alignment: Look) {
    this.#change({ alignment });
  }
  get border(): Look {
    return this.#part("border");
  }
  set border(border: Look) {
    this.#change({ border });
  }
}

export class Cell extends Range {
  readonly #ask: Ask;

  constructor(ask: Ask, address: string) {
    super(ask, address);
    this.#ask = ask;
  }

  get value(): unknown {
    return revived(this.#ask({ act: "get", at: this.address }));
  }
  set value(value: unknown) {
    if (value === undefined)
      throw new TypeError(`the value for ${this.address} is undefined. Use null to empty a cell`);
    this.#ask({ act: "set", at: this.address, entry: entry(value) });
  }
  get text(): string {
    return this.#ask({ act: "text", at: this.address });
  }
  get formula(): string | undefined {
    return (this.value as { formula?: string } | null)?.formula;
  }
  get result(): unknown {
    return (this.value as { result?: unknown } | null)?.result;
  }
  get row(): number {
    return Number(this.address.replace(/\D/g, ""));
  }
  get col(): number {
    return columnNumber(this.address.replace(/[^a-z]/gi, ""));
  }
}

export class Row extends Range {
  readonly #ask: Ask;
  readonly number: number;

  constructor(ask: Ask, number: number) {
    super(ask, `${number}:${number}`);
    this.#ask = ask;
    this.number = number;
  }

  getCell(column: number | string): Cell {
    return strict(
      "cell",
      new Cell(this.#ask, (typeof column === "number" ? columnName(column) : column) + this.number),
    );
  }

  /** As in ExcelJS, column A is at index 1. */
  get values(): unknown[] {
    const values: unknown[] = [];
    for (const [column, value] of this.#ask<[number, unknown][]>({ act: "row", row: this.number }))
      values[column] = revived(value);
    return values;
  }
  set values(values: unknown[]) {
    const first = 0 in values ? 1 : 0;
    values.forEach((value, at) => {
      this.getCell(at + first).value = value ?? null;
    });
  }
  set height(height: number) {
    this.#ask({ act: "set_height", at: this.address, height });
  }
  eachCell(...given: unknown[]): void {
    const visit = given.at(-1) as (cell: Cell, column: number) => void;
    this.values.forEach((_, column) => void visit(this.getCell(column), column));
  }
  /** ExcelJS needs it only for streams. */
  commit(): void {}
}

export class Column extends Range {
  readonly #ask: Ask;

  constructor(ask: Ask, name: string) {
    super(ask, `${name}:${name}`);
    this.#ask = ask;
  }

  get width(): number {
    return this.#ask({ act: "width", at: this.address });
  }
  set width(width: number) {
    this.#ask({ act: "set_width", at: this.address, width });
  }
}
