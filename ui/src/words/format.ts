// Numbers, money and dates as people write them.

import type { Language, Money, Spend, Tokens } from "../protocol";

/** The shell puts it in the page's address. */
export const LOCALE = new URLSearchParams(globalThis.location?.search).get("locale") ?? "en-US";
export const languageOf = (locale: string): Language => (locale.startsWith("tr") ? "tr" : "en");
export const LANGUAGE = languageOf(LOCALE);

const LOCAL = {
  en: {
    byte: "byte",
    bytes: "bytes",
    second: "s",
    minute: "min",
    point: ".",
    group: ",",
    thousands: /^[1-9]\d{0,2},\d{3}$/,
  },
  tr: {
    byte: "bayt",
    bytes: "bayt",
    second: "sn",
    minute: "dk",
    point: ",",
    group: ".",
    thousands: /^[1-9]\d{0,2}\.\d{3}$/,
  },
}[LANGUAGE];
const PER_DOLLAR = 1e9;
const PER_CENT = PER_DOLLAR / 100;
/** `Intl` takes a frame to start, so in these the first screen's counts and amounts are written without it. */
const IS_HOME_LOCALE = ["en-US", "tr-TR"].includes(LOCALE);
const DAY = 86_400_000;

/** A `name` is drawn stronger, and apart from the direction of the text around it. */
export type Sentence = (string | { name: string })[];

/** Making one is slow, so that waits until it is needed. */
function formatter(options: Intl.NumberFormatOptions): (value: number) => string {
  let made: Intl.NumberFormat | undefined;
  return (value) => {
    made ??= new Intl.NumberFormat(LOCALE, options);
    return made.format(value);
  };
}

function spelled(value: number, decimals: number): string {
  const [whole = "", ...fraction] = value.toFixed(decimals).split(".");
  return [whole.replace(/\B(?=(\d{3})+$)/g, LOCAL.group), ...fraction].join(LOCAL.point);
}

const anyNumber = formatter({});
export const number = (value: number): string =>
  IS_HOME_LOCALE && Number.isSafeInteger(value) ? spelled(value, 0) : anyNumber(value);
export const compact = formatter({
  notation: "compact",
  compactDisplay: LANGUAGE === "tr" ? "long" : "short",
  maximumFractionDigits: 1,
});
export const percent = formatter({ style: "percent" });
const tenths = formatter({ maximumFractionDigits: 1 });
const cents = formatter({ style: "currency", currency: "USD" });
const underACent = formatter({ style: "currency", currency: "USD", maximumSignificantDigits: 2 });

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${number(count)} ${count === 1 ? one : many}`;

/** Joins the parts whose count isn't 0. */
export const listed = (parts: [count: number, text: string][]): string =>
  parts.flatMap(([count, text]) => (count > 0 ? [text] : [])).join(", ");

/** An amount under a cent keeps its digits, so that something never reads as nothing. */
export function money(amount: Money): string {
  const isTiny = amount > 0 && amount < PER_CENT;
  if (!IS_HOME_LOCALE || amount < 0) return (isTiny ? underACent : cents)(amount / PER_DOLLAR);
  if (isTiny) return `$${spelled(Number(amount.toPrecision(2)) / PER_DOLLAR, 9).replace(/0+$/, "")}`;
  return `$${spelled(Math.round(amount / PER_CENT) / 100, 2)}`;
}

/** `null` when nothing is known of the price. */
export function cost(spend: Spend): string | null {
  if (spend.unpriced) return spend.cost > 0 ? `${money(spend.cost)}+` : null;
  return `${spend.estimated ? "≈ " : ""}${money(spend.cost)}`;
}

export const allTokens = (tokens: Tokens): number =>
  tokens.input + tokens.cache_read + tokens.cache_write + tokens.output;

export function size(bytes: number): string {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return step === 0 ? counted(bytes, LOCAL.byte, LOCAL.bytes) : `${tenths(bytes / 1000 ** step)} ${" KMGT"[step]}B`;
}

export function duration(millis: number): string {
  if (millis < 10_000) return `${tenths(Math.max(millis, 100) / 1000)} ${LOCAL.second}`;
  const seconds = Math.round(millis / 1000);
  return `${seconds < 60 ? "" : `${Math.floor(seconds / 60)} ${LOCAL.minute} `}${seconds % 60} ${LOCAL.second}`;
}

let dates: Intl.DateTimeFormat[] | undefined;
let nearDays: Intl.RelativeTimeFormat | undefined;

export function day(at: number, now: number = Date.now()): string {
  const midnight = (time: number): number => new Date(time).setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(now) - midnight(at)) / DAY);
  if (daysAgo <= 1) {
    nearDays ??= new Intl.RelativeTimeFormat(LOCALE, { numeric: "auto" });
    const name = nearDays.format(-Math.max(daysAgo, 0), "day");
    return name.charAt(0).toLocaleUpperCase(LOCALE) + name.slice(1);
  }
  dates ??= ([undefined, "numeric"] as const).map(
    (year) => new Intl.DateTimeFormat(LOCALE, { day: "numeric", month: "long", year }),
  );
  return dates[Number(new Date(at).getFullYear() !== new Date(now).getFullYear())]?.format(at) ?? "";
}

/** Shows characters that would hide or reorder a part of a name or command that someone is asked to trust. */
export function revealed(text: string): string {
  const hidden = /(?![\n\t]|\r\n)[\p{Cc}\u200b\u202a-\u202e\u2066-\u2069]/gu;
  return text.replace(hidden, (letter) => `⟨U+${letter.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);
}

/** Dollars as people type them: "2", "$0.50" or "0,50". `null` for anything else, and for what could be read in two ways. */
export function parseMoney(text: string): Money | null {
  const digits = text.replace(/^\s*\$\s*|\s*\$?\s*$/g, "");
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(digits) || LOCAL.thousands.test(digits)) return null;
  const dollars = Number(digits.replace(",", "."));
  return dollars <= 1_000_000 ? Math.round(dollars * PER_DOLLAR) : null;
}

export const plainMoney = (amount: Money): string => String(amount / PER_DOLLAR).replace(".", LOCAL.point);
export const dollars = (count: number): Money => count * PER_DOLLAR;

/** For a day named as `2027-01-31`, or a month as `2027-01`. */
export function calendar(name: string): string {
  const [year = 0, month = 1, date] = name.split("-").map(Number);
  const parts = date ? ({ day: "numeric", month: "short" } as const) : ({ month: "long", year: "numeric" } as const);
  return new Date(year, month - 1, date ?? 1).toLocaleDateString(LOCALE, parts);
}

export function parseCount(text: string): number | null {
  const digits = /^\d{1,3}([ ,.]\d{3})+$/.test(text.trim()) ? text.replace(/\D/g, "") : text.trim();
  return /^[1-9]\d{0,8}$/.test(digits) ? Number(digits) : null;
}
