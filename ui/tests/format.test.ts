import { expect, test } from "vitest";
import { cost, day, duration, money, parseMoney, revealed, size } from "../src/words/format";

test("a small amount never reads as nothing, nor an unknown one as free", () => {
  expect([0, 420_000, 2_500_000_000].map(money)).toEqual(["$0.00", "$0.00042", "$2.50"]);
  expect(cost({ cost: 0, unpriced: true })).toBeNull();
  expect(cost({ cost: 1e9, unpriced: true })).toBe("$1.00+");
});

test("an amount is read as it was meant, or not at all", () => {
  expect(["2", " $0.50 ", "0,50", ".5$", "0,125"].map(parseMoney)).toEqual([2e9, 5e8, 5e8, 5e8, 125e6]);
  expect(["", "-1", "1e3", "two", "1,000", "1.2.3", "2000000"].map(parseMoney)).toEqual(Array(7).fill(null));
});

test("sizes and times are short", () => {
  expect([0, 1, 999, 2048, 5e9].map(size)).toEqual(["0 bytes", "1 byte", "999 bytes", "2 KB", "5 GB"]);
  expect([3, 38_200, 119_900].map(duration)).toEqual(["0.1 s", "38 s", "2 min 0 s"]);
});

test("days follow the calendar, not the clock", () => {
  const now = new Date(2027, 0, 2, 0, 5).getTime();
  const moments = [new Date(2027, 0, 2), new Date(2027, 0, 1, 23, 59), new Date(2026, 11, 31)];
  expect(moments.map((at) => day(at.getTime(), now))).toEqual(["Today", "Yesterday", "December 31, 2026"]);
});

test("characters that could disguise a command are shown", () => {
  expect(revealed("ls\u202e; rm\r\n\tx\ry")).toBe("ls⟨U+202E⟩; rm\r\n\tx⟨U+000D⟩y");
});
