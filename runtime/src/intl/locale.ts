export type Locale = "en-US" | "en-GB" | "tr";
export type Locales = string | string[] | undefined;

const KNOWN: Record<string, Locale> = {
  default: "en-US",
  en: "en-US",
  "en-us": "en-US",
  "en-gb": "en-GB",
  tr: "tr",
  "tr-tr": "tr",
};

export function localeOf(locales: Locales): Locale {
  const names = [locales ?? []].flat();
  const known = names.length === 0 ? "en-US" : names.map((name) => KNOWN[String(name).toLowerCase()]).find(Boolean);
  if (!known) throw new RangeError(`the locale ${names.join(", ")} isn't known here. There is: en-US, en-GB, tr-TR`);
  return known;
}

/** `allowed` has each option's values, or `null` where any will do. */
export function checkOptions(name: string, options: object, allowed: Record<string, readonly unknown[] | null>): void {
  for (const [option, value] of Object.entries(options).filter(([, value]) => value !== undefined)) {
    const values = allowed[option];
    if (values === undefined) {
      throw new RangeError(`${name} has no option ${option} here. There is: ${Object.keys(allowed).join(", ")}`);
    }
    if (values && !values.includes(value))
      throw new RangeError(`${option} can be ${values.join(", ")} here, not ${value}`);
  }
}
