import inspectOnOneLine from "object-inspect";

const DEEPEST = 8;
/** A list of objects that is longer than this gets a line for each. */
const LONGEST_LINE = 120;

function onOneLine(value: unknown): string {
  return inspectOnOneLine(value, { depth: DEEPEST, quoteStyle: "double" });
}

export function inspect(value: unknown): string {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof Error) return String(value);
  const text = onOneLine(value);
  if (text.length <= LONGEST_LINE || !Array.isArray(value) || value.every((item) => typeof item !== "object"))
    return text;
  return `[\n${value.map((item) => `  ${onOneLine(item)}`).join(",\n")}\n]`;
}
