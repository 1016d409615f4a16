import { afterEach, expect, test, vi } from "vitest";

afterEach(() => vi.unstubAllGlobals());

test.each(["en-US", "en-AU", "tr-TR"])("amounts and counts are written as Intl writes them in %s", async (locale) => {
  vi.stubGlobal("location", { search: `?locale=${locale}` });
  vi.resetModules();
  const { money, number } = await import("../src/words/format");
  const usual = new Intl.NumberFormat(locale, { style: "currency", currency: "USD" });
  for (const dollars of [0, 0.01, 0.014, 0.015, 0.25, 1.005, 2, 20.5, 999.99, 999.996, 1234.5, -3]) {
    expect(money(Math.round(dollars * 1e9))).toBe(usual.format(dollars));
  }
  const fine = new Intl.NumberFormat(locale, { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
  for (const amount of [1, 100, 420_000, 1_250_000, 3_000_000, 9_999_999]) {
    expect(money(amount)).toBe(fine.format(amount / 1e9));
  }
  for (const count of [0, 7, 999, 1000, 20_000, 123_456, 1_234_567, -1234, -123, 0.5]) {
    expect(number(count)).toBe(count.toLocaleString(locale));
  }
});
