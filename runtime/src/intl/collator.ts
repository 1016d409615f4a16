import { askText } from "../host";
import { checkOptions, type Locales, localeOf } from "./locale";

interface Options {
  numeric?: boolean;
  sensitivity?: string;
  ignorePunctuation?: boolean;
}

const ALLOWED = {
  numeric: null,
  sensitivity: ["base", "accent", "case", "variant"],
  ignorePunctuation: null,
  usage: ["sort"],
};

export class Collator {
  readonly compare: (one: unknown, other: unknown) => number;

  constructor(locales?: Locales, options: Options = {}) {
    checkOptions("Collator", options, ALLOWED);
    const rules = {
      op: "sort_key",
      is_turkish: localeOf(locales) === "tr",
      is_numeric: Boolean(options.numeric),
      ignores_punctuation: Boolean(options.ignorePunctuation),
      sensitivity: options.sensitivity ?? "variant",
    };
    // A sort compares each text many times.
    const keys = new Map<string, string>();
    const keyOf = (text: string): string => {
      const key = keys.get(text) ?? askText(rules, text);
      keys.set(text, key);
      return key;
    };
    this.compare = (one, other) => {
      const [first, second] = [keyOf(String(one)), keyOf(String(other))];
      return first < second ? -1 : Number(first > second);
    };
  }
}
