// Writes rows as a CSV that a spreadsheet opens right.

import { fs } from "./fs";

interface Options {
  separator?: string;
  decimal?: string;
}

/** A spreadsheet would run a text that starts like this. */
const FORMULA = /^\s*[=+\-@\t\r]/;
/** Tells Excel that the file is UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

function csvText(rows: unknown[][], { separator = ",", decimal = "." }: Options): string {
  const cell = (value: unknown): string => {
    if (typeof value === "object" && value !== null) throw new TypeError("a cell can't hold a list or an object");
    const plain = String(value ?? "");
    const text = typeof value === "number" ? plain.replace(".", decimal) : FORMULA.test(plain) ? `'${plain}` : plain;
    return /["\r\n]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return BYTE_ORDER_MARK + rows.map((row) => `${row.map(cell).join(separator)}\r\n`).join("");
}

export function saveCsv(path: string, rows: unknown[][], options: Options): void {
  if (!/\.(csv|tsv|txt)$/i.test(path)) throw new Error("table.save writes .xlsx, .csv, .tsv or .txt");
  fs.writeFileSync(path, csvText(rows, { separator: /\.tsv$/i.test(path) ? "\t" : ",", ...options }));
}
