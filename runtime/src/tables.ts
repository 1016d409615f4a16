import { saveCsv } from "./csv";
import { fs } from "./fs";
import { ask, askBytes, checkedPath } from "./host";
import { withKnownNames } from "./known";

type Row = Record<string, unknown>;

/** As in a table: a day without a time is only its date. */
function dateText(date: Date): string {
  const utc = date.toISOString();
  if (utc.endsWith("T00:00:00.000Z")) return utc.slice(0, 10);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return local.slice(0, 19).replace("T00:00:00", "");
}

/** JSON would turn a failed sum into null, which SQL then passes over. */
function storable(value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value))
    throw new RangeError(`${value} can't be stored. Check where it comes from`);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return value instanceof Date ? dateText(value) : (value ?? null);
}

/** Other libraries take `header` as a yes or no. */
function plain(options: { header?: unknown }): object {
  return typeof options.header === "boolean" ? { ...options, header: options.header ? undefined : 0 } : options;
}

function rows(path: string, options: object = {}): Row[] {
  return ask({ op: "table", path: checkedPath(path), options: plain(options) });
}

function load(name: string, source: string | string[] | Row[], options: object = {}): unknown {
  const items: unknown[] = [source].flat();
  if (items.length > 0 && items.every((item) => typeof item === "string")) {
    return ask({ op: "load_files", name, sources: items, options: plain(options) });
  }
  const json = JSON.stringify(source, function (this: Row, key: string): unknown {
    return storable(this[key]);
  });
  return ask({ op: "load_rows", name }, json);
}

function query(text: string, ...values: unknown[]): Row[] {
  if (typeof text !== "string") throw new TypeError('call it as sql("SELECT … WHERE a = ?", value)');
  return ask({ op: "query", values: values.flat().map(storable) }, text);
}

const sheets = (path: string): string[] => ask({ op: "sheet_names", path: checkedPath(path) });

const isWorkbook = (path: string): boolean => /\.xlsx$/i.test(path);

/** A workbook would lose its formatting and its other sheets, and a CSV its way of writing numbers and dates. */
function checkMayReplace(path: string, isAsked: boolean): void {
  if (!fs.existsSync(path)) return;
  const keeps = isWorkbook(path)
    ? "To keep what it holds, change it with xlsx.open (help:xlsx)"
    : "To add rows, use fs.appendFileSync, and write them as its own lines are written";
  if (!isAsked) {
    const message = `EEXIST: ${path} is there already. ${keeps}. If it is your own earlier output, pass {replace: true}`;
    throw Object.assign(new Error(message), { code: "EEXIST" });
  }
  const names = isWorkbook(path) ? sheets(path) : [];
  if (names.length > 1) throw new Error(`replacing ${path} would lose its sheets ${names.join(", ")}. ${keeps}`);
}

/** Rows that are objects get a header. Rows that are lists are written as they are. */
function save(path: string, all: Row[] | unknown[][], { replace, ...options }: { replace?: boolean } = {}): void {
  const names = [...new Set(all.flatMap((row) => (Array.isArray(row) ? [] : Object.keys(row))))];
  const lines = all.map((row) => (Array.isArray(row) ? row : names.map((name) => row[name])).map(storable));
  const cells = names.length > 0 ? [names, ...lines] : lines;
  checkMayReplace(checkedPath(path), replace === true);
  if (isWorkbook(path)) {
    fs.writeFileSync(path, askBytes({ op: "workbook" }, JSON.stringify(cells)));
  } else {
    saveCsv(path, cells, options);
  }
}

export const table = withKnownNames("table", Object.assign(rows, { sheets, save }));
export const sql = withKnownNames("sql", Object.assign(query, { load }));
