import { checkOptions, type Locale, type Locales, localeOf } from "./locale";

interface Options {
  style?: string;
  currency?: string;
  currencyDisplay?: string;
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  minimumIntegerDigits?: number;
  useGrouping?: boolean;
  signDisplay?: string;
}

/** Each one's sign in American English, in British English and in Turkish, and then its short sign. */
const CURRENCIES: Record<string, [string, string, string, string]> = {
  TRY: ["TRY", "TRY", "₺", "₺"],
  USD: ["$", "US$", "$", "$"],
  EUR: ["€", "€", "€", "€"],
  GBP: ["£", "£", "£", "£"],
  CHF: ["CHF", "CHF", "CHF", "CHF"],
};

const ALLOWED = {
  style: ["decimal", "currency", "percent"],
  currency: Object.keys(CURRENCIES),
  currencyDisplay: ["symbol", "narrowSymbol", "code"],
  minimumFractionDigits: null,
  maximumFractionDigits: null,
  minimumIntegerDigits: null,
  useGrouping: [true, false],
  signDisplay: ["auto", "always", "exceptZero", "never"],
};

/** The digits of `value` times ten to the power of `shift`, rounded half up as it is written: 1.005 gives 101. */
function shifted(value: number | bigint, shift: number): string {
  const [digits = "", exponent = 0] = String(value).replace("-", "").split("e");
  const [whole = "", fraction = ""] = digits.split(".");
  const zeros = shift + Number(exponent) - fraction.length;
  const [all, unit] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(zeros))];
  return String(zeros >= 0 ? all * unit : (all + unit / 2n) / unit);
}

function unitOf(locale: Locale, { currency = "", currencyDisplay }: Options): string {
  const place = currencyDisplay === "narrowSymbol" ? 3 : ["en-US", "en-GB", "tr"].indexOf(locale);
  const unit = currencyDisplay === "code" ? currency : (CURRENCIES[currency]?.[place] ?? "");
  return /[A-Z]$/.test(unit) ? `${unit}\u00a0` : unit;
}

export class NumberFormat {
  readonly format: (value: number | bigint | string) => string;

  constructor(locales?: Locales, options: Options = {}) {
    checkOptions("NumberFormat", options, ALLOWED);
    const { style = "decimal", minimumFractionDigits, maximumFractionDigits, signDisplay = "auto" } = options;
    if (style === "currency" && !options.currency) throw new TypeError("the style currency needs a currency");
    const locale = localeOf(locales);
    const [usualFewest, usualMost] = { decimal: [0, 3], currency: [2, 2] }[style] ?? [0, 0];
    const fewest = minimumFractionDigits ?? Math.min(usualFewest ?? 0, maximumFractionDigits ?? Infinity);
    const most = maximumFractionDigits ?? Math.max(usualMost ?? 0, fewest);
    if (!(fewest >= 0 && fewest <= most && most <= 100)) throw new RangeError("the fraction digits are out of range");
    const [thousands, decimal] = locale === "tr" ? [".", ","] : [",", "."];

    const written = (value: number | bigint): string => {
      if (typeof value === "number" && !Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : "∞";
      const digits = shifted(value, most + (style === "percent" ? 2 : 0)).padStart(
        most + (options.minimumIntegerDigits ?? 1),
        "0",
      );
      const [whole, fraction] = [digits.slice(0, digits.length - most), digits.slice(digits.length - most)];
      const shortened = fraction.replace(/0+$/, "").padEnd(fewest, "0");
      const grouped = options.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, thousands);
      return shortened ? grouped + decimal + shortened : grouped;
    };
    this.format = (given) => {
      const value = typeof given === "bigint" ? given : Number(given);
      const text = written(value);
      const isUnsigned = signDisplay === "never" || (signDisplay === "exceptZero" && !/[1-9∞]/.test(text));
      const plus = signDisplay === "auto" ? "" : "+";
      const sign = isUnsigned ? "" : value < 0 || Object.is(value, -0) ? "-" : plus;
      if (style === "percent") return locale === "tr" ? `${sign}%${text}` : `${sign}${text}%`;
      return sign + (style === "currency" ? unitOf(locale, options) : "") + text;
    };
  }
}
