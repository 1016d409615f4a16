import { checkedPath } from "../host";
import { withKnownNames } from "../known";
import { checkedOptions, checkedText, OpenFile, strict } from "./file";

interface Tracking {
  track?: boolean;
  author?: string;
}

interface Place extends Tracking {
  after?: string;
  before?: string;
  like?: string;
}

const PLACEHOLDER = /\{\{\s*(.+?)\s*\}\}|«(.+?)»/g;

function authorOf(options: Tracking): { author?: string } {
  const { track, author = "Kalfa" } = checkedOptions(options, "track", "author");
  return track ? { author } : {};
}

const texts = (rows: unknown[][]): string[][] => rows.map((row) => row.map((cell) => checkedText(cell ?? "")));

class Table {
  readonly #file: OpenFile;
  readonly #table: number;

  constructor(file: OpenFile, table: number) {
    this.#file = file;
    this.#table = table;
  }

  #change(call: object, options: Tracking): this {
    this.#file.ask({ ...call, table: this.#table, ...authorOf(options) });
    return this;
  }

  get rows(): string[][] {
    return this.#file.ask<string[][][]>({ act: "tables" })[this.#table - 1] ?? [];
  }
  addRows(rows: unknown[][], options: Tracking = {}): this {
    return this.#change({ act: "insert_rows", rows: texts(rows) }, options);
  }
  insertRows(at: number, rows: unknown[][], options: Tracking = {}): this {
    return this.#change({ act: "insert_rows", at, rows: texts(rows) }, options);
  }
  deleteRows(at: number, count = 1, options: Tracking = {}): this {
    return this.#change({ act: "delete_rows", at, count }, options);
  }
  setCell(row: number, column: number, text: unknown, options: Tracking = {}): this {
    return this.#change({ act: "set_cell", row, column, text: checkedText(text) }, options);
  }
}

class Document {
  readonly #file: OpenFile;

  constructor(path: string) {
    this.#file = new OpenFile("word", checkedPath(path));
  }

  #change(call: object): this {
    this.#file.ask(call);
    return this;
  }

  get paragraphs(): string[] {
    return this.#file.ask({ act: "paragraphs" });
  }
  get tables(): Table[] {
    return this.#file.ask<unknown[]>({ act: "tables" }).map((_, at) => strict("table", new Table(this.#file, at + 1)));
  }
  replace(old: string, text: unknown, options: Tracking = {}): this {
    return this.#change({ act: "replace", old: checkedText(old), new: checkedText(text), ...authorOf(options) });
  }

  /** In two passes, so that a value which looks like a placeholder stays as it is. */
  fill(values: Record<string, unknown>): this {
    const found = new Map<string, string>();
    for (const [whole, braced, quoted] of this.paragraphs.flatMap((text) => [...text.matchAll(PLACEHOLDER)])) {
      const name = braced ?? quoted ?? "";
      if (values[name] != null) found.set(whole, checkedText(values[name]));
      else if (braced) throw new Error(`there is no value for ${whole}. Give "" to leave it empty`);
    }
    if (found.size === 0) throw new Error("it has no {{name}} or «name» to fill. Use replace(old, new)");
    const standIn = (at: number): string => `\u{f8ff}${at}\u{f8ff}`;
    for (const [at, whole] of [...found.keys()].entries()) this.replace(whole, standIn(at));
    for (const [at, value] of [...found.values()].entries()) this.replace(standIn(at), value);
    return this;
  }

  insertParagraph(text: string, { after, before, like, ...options }: Place = {}): this {
    if ((after === undefined) === (before === undefined))
      throw new TypeError('say where, as in insertParagraph(text, {after: "words of a paragraph"})');
    const place = { anchor: checkedText(after ?? before), is_before: after === undefined, like };
    return this.#change({ act: "insert_paragraphs", text: checkedText(text), ...place, ...authorOf(options) });
  }
  removeParagraph(phrase: string, options: Tracking = {}): this {
    return this.#change({ act: "remove_paragraph", phrase: checkedText(phrase), ...authorOf(options) });
  }
  comment(phrase: string, text: string, options: { author?: string } = {}): this {
    const { author } = checkedOptions(options, "author");
    return this.#change({ act: "comment", phrase: checkedText(phrase), text: checkedText(text), author });
  }
  save(path?: string): void {
    this.#file.save(path);
  }
}

export const word = withKnownNames("word", {
  open: (path: string): Document => strict("document", new Document(path)),
});
