import { ask } from "./host";
import { withKnownNames } from "./known";
import { bundle } from "./lazy";

let hasPrinted = false;

export function shown(value: unknown): string {
  const isPlain = value === null || !["object", "function", "symbol"].includes(typeof value);
  return isPlain ? String(value) : bundle("inspect").inspect(value);
}

export function format(...values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(shown).join(" ");
  const filled = first.replace(/%[sdifjoO](?!\p{L})/gu, (mark) => (rest.length > 0 ? shown(rest.shift()) : mark));
  return [filled, ...rest.map(shown)].join(" ");
}

export function print(text: string): true {
  hasPrinted = true;
  ask({ op: "print" }, String(text));
  return true;
}

/** For a script that ends in an expression, as one typed at a prompt does. */
export function printIfSilent(value: unknown): void {
  if (!hasPrinted && value !== undefined) log(value);
}

function log(...values: unknown[]): void {
  print(`${format(...values)}\n`);
}

function assert(holds: unknown, ...values: unknown[]): void {
  if (!holds) log("Assertion failed:", ...values);
}

const logOne = (value: unknown): void => log(value);

export const console = withKnownNames("console", {
  log,
  info: log,
  warn: log,
  error: log,
  debug: log,
  dir: logOne,
  table: logOne,
  assert,
});
