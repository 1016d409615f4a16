import { checkOptions, type Locale, type Locales, localeOf } from "./locale";

type Options = Partial<Record<Exclude<keyof typeof ALLOWED, "hour12">, string>> & { hour12?: boolean };

const DIGITS = ["numeric", "2-digit"];
const ALLOWED = {
  dateStyle: ["full", "long", "medium", "short"],
  timeStyle: ["medium", "short"],
  weekday: ["long", "short"],
  year: DIGITS,
  month: [...DIGITS, "long", "short"],
  day: DIGITS,
  hour: DIGITS,
  minute: DIGITS,
  second: DIGITS,
  hour12: [true, false],
  timeZone: ["UTC"],
};

const ENGLISH = {
  months: "January February March April May June July August September October November December".split(" "),
  days: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" "),
  shortDays: "Sun Mon Tue Wed Thu Fri Sat".split(" "),
};
const TURKISH = {
  months: "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık".split(" "),
  days: "Pazar Pazartesi Salı Çarşamba Perşembe Cuma Cumartesi".split(" "),
  shortDays: "Paz Pzt Sal Çar Per Cum Cmt".split(" "),
};

const DATE = { year: "numeric", month: "numeric", day: "numeric" };
const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };

const two = (number: number): string => String(number % 100).padStart(2, "0");
const joined = (mark: string, ...parts: (string | undefined)[]): string => parts.filter(Boolean).join(mark);

/** Adds the parts that a `toLocale…` method shows when none is asked for. */
export function withUsualParts(options: Options, parts: "date" | "time" | "both"): Options {
  const hasDate = options.weekday || options.year || options.month || options.day;
  const hasTime = options.hour || options.minute || options.second;
  const isAsked = { date: hasDate, time: hasTime, both: hasDate || hasTime }[parts];
  if (isAsked || options.dateStyle || options.timeStyle) return options;
  return { ...options, ...(parts !== "time" && DATE), ...(parts !== "date" && TIME) };
}

function withoutStyles(locale: Locale, options: Options): Options {
  const short = {
    "en-US": { ...DATE, year: "2-digit" },
    "en-GB": DATE,
    tr: DATE,
  }[locale];
  const long = { ...DATE, month: "long" };
  const date = { short, medium: { ...DATE, month: "short" }, long, full: { ...long, weekday: "long" } };
  const time = { short: { ...TIME, second: undefined }, medium: TIME };
  return {
    ...options,
    ...date[options.dateStyle as keyof typeof date],
    ...time[options.timeStyle as keyof typeof time],
  };
}

/** `date` is to be read in UTC, as it is in `timeText`. */
function dateText(locale: Locale, options: Options, date: Date): string {
  const names = locale === "tr" ? TURKISH : ENGLISH;
  const [monthNumber, dayNumber] = [date.getUTCMonth() + 1, date.getUTCDate()];
  const year =
    options.year && (options.year === "2-digit" ? two(date.getUTCFullYear()) : String(date.getUTCFullYear()));
  const weekday = options.weekday && (options.weekday === "long" ? names.days : names.shortDays)[date.getUTCDay()];
  const digits = (style: string | undefined, number: number, isPadded = false): string | undefined =>
    style && (isPadded || style === "2-digit" ? two(number) : String(number));

  if (options.month === "long" || options.month === "short") {
    const name = names.months[monthNumber - 1] ?? "";
    const month = options.month === "long" ? name : name.slice(0, locale === "en-GB" && monthNumber === 9 ? 4 : 3);
    const day = digits(options.day, dayNumber);
    if (locale === "en-US") return joined(", ", weekday, joined(day ? ", " : " ", joined(" ", month, day), year));
    const rest = joined(" ", day, month, year);
    return locale === "tr" ? joined(" ", rest, weekday) : joined(year ? ", " : " ", weekday, rest);
  }
  const isPadded = locale !== "en-US" && Boolean(options.month && (options.day || options.year));
  const month = digits(options.month, monthNumber, isPadded);
  const day = digits(options.day, dayNumber, isPadded && !(locale === "tr" && options.dateStyle));
  if (locale === "tr") return joined(" ", joined(day && year ? "." : "/", day, month, year), weekday);
  return joined(", ", weekday, locale === "en-US" ? joined("/", month, day, year) : joined("/", day, month, year));
}

function timeText(locale: Locale, options: Options, date: Date): string {
  const [hour, hasHalves] = [date.getUTCHours(), options.hour12 ?? locale === "en-US"];
  const shownHour = hasHalves ? hour % 12 || 12 : hour;
  const hours = options.hour && (hasHalves && options.hour === "numeric" ? String(shownHour) : two(shownHour));
  const text = joined(
    ":",
    hours,
    options.minute && two(date.getUTCMinutes()),
    options.second && two(date.getUTCSeconds()),
  );
  if (!hours || !hasHalves) return text;
  const half = { "en-US": ["AM", "PM"], "en-GB": ["am", "pm"], tr: ["ÖÖ", "ÖS"] }[locale][Number(hour >= 12)];
  return locale === "tr" ? `${half} ${text}` : `${text} ${half}`;
}

export class DateTimeFormat {
  readonly format: (date?: Date | number) => string;

  constructor(locales?: Locales, given: Options = {}) {
    checkOptions("DateTimeFormat", given, ALLOWED);
    const locale = localeOf(locales);
    const options = withoutStyles(locale, given.hour || given.minute ? given : withUsualParts(given, "date"));
    const mark = locale === "tr" ? " " : options.month === "long" ? " at " : ", ";
    this.format = (value = new Date()) => {
      const moment = new Date(Number(value));
      if (Number.isNaN(moment.getTime())) throw new RangeError("that is no date. Make one with new Date(text) first");
      const date = options.timeZone ? moment : new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000);
      return joined(mark, dateText(locale, options, date), timeText(locale, options, date));
    };
  }
}
