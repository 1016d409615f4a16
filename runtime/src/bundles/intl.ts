// `Intl` and the `toLocale…` methods, for English and Turkish. Any other locale, or an unknown option, throws.

import { Collator } from "../intl/collator";
import { DateTimeFormat, withUsualParts } from "../intl/dates";
import { type Locales, localeOf } from "../intl/locale";
import { NumberFormat } from "../intl/numbers";
import { withKnownNames } from "../known";

/** As with the real ones, `new` may be left out. */
function callable<T extends new (...values: never[]) => object>(kind: T): T {
  return new Proxy(kind, { apply: (_kind, _this, values): object => Reflect.construct(kind, values) });
}

export const intl = withKnownNames("Intl", {
  Collator: callable(Collator),
  NumberFormat: callable(NumberFormat),
  DateTimeFormat: callable(DateTimeFormat),
});

const collators = new Map<string, Collator>();

function compare(one: string, other: string, locales?: Locales, options?: object): number {
  const name = options ? JSON.stringify([locales, options]) : String(locales);
  const collator = collators.get(name) ?? new Collator(locales, options);
  collators.set(name, collator);
  return collator.compare(one, other);
}

const isTurkish = (locales: Locales): boolean => localeOf(locales) === "tr";
const number = (value: number | bigint, locales?: Locales, options?: object): string =>
  new NumberFormat(locales, options).format(value.valueOf());
const dates =
  (parts: "date" | "time" | "both") =>
  (date: Date, locales?: Locales, options: object = {}): string =>
    Number.isNaN(date.getTime())
      ? "Invalid Date"
      : new DateTimeFormat(locales, withUsualParts(options, parts)).format(date);

export const methods = {
  compare,
  upper: (text: string, locales?: Locales): string =>
    (isTurkish(locales) ? text.replaceAll("i", "İ") : text).toUpperCase(),
  lower: (text: string, locales?: Locales): string =>
    (isTurkish(locales) ? text.replace(/İ|I\u0307/g, "i").replaceAll("I", "ı") : text).toLowerCase(),
  number,
  bigNumber: number,
  dateAndTime: dates("both"),
  date: dates("date"),
  time: dates("time"),
};
