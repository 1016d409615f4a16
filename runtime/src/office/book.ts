// Workbooks, under the names that ExcelJS uses.

import { checkedPath } from "../host";
import { withKnownNames } from "../known";
import { checkedOptions, checkedText, OpenFile, strict } from "./file";
import { type Listed, Sheet, type View } from "./sheet";

class Book {
  readonly #file: OpenFile;
  readonly #sheets = new Map<number, Sheet>();

  constructor(path: string | null) {
    this.#file = new OpenFile("book", path);
  }

  #sheet(id: number): Sheet {
    const sheet = this.#sheets.get(id) ?? strict("sheet", new Sheet(this.#file, id));
    this.#sheets.set(id, sheet);
    return sheet;
  }

  #id(wanted: string | number): number | undefined {
    const listed = this.#file.ask<Listed[]>({ act: "sheets" });
    if (typeof wanted === "number") return listed[wanted - 1]?.id;
    return listed.find(({ name }) => name.toLowerCase() === checkedText(wanted).toLowerCase())?.id;
  }

  get worksheets(): Sheet[] {
    return this.#file.ask<Listed[]>({ act: "sheets" }).map(({ id }) => this.#sheet(id));
  }

  /** By its name, or its number from 1. */
  getWorksheet(wanted: string | number = 1): Sheet | undefined {
    const id = this.#id(wanted);
    return id === undefined ? undefined : this.#sheet(id);
  }

  addWorksheet(name = `Sheet${this.worksheets.length + 1}`, options: { views?: View[] } = {}): Sheet {
    const { views } = checkedOptions(options, "views");
    const sheet = this.#sheet(this.#file.ask({ act: "add_sheet", name: checkedText(name) }));
    if (views) sheet.views = views;
    return sheet;
  }

  removeWorksheet(wanted: string | number): void {
    const sheet = this.#id(wanted);
    if (sheet === undefined) throw new Error(`there is no sheet ${wanted}`);
    this.#file.ask({ act: "on", sheet, call: { act: "remove" } });
  }

  save(path?: string): void {
    this.#file.save(path);
  }
}

export const xlsx = withKnownNames("xlsx", {
  open: (path: string): Book => strict("book", new Book(checkedPath(path))),
  create: (): Book => strict("book", new Book(null)),
});
