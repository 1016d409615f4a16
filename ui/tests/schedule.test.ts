import { expect, test } from "vitest";
import { scheduleOf, triggersOf } from "../src/routines/schedule";

test("every timetable and pattern comes back from the form meaning the same", () => {
  const crons = [
    "0 9 * * *",
    "30 17 * * 1,3",
    "5 0 L * *",
    "0 9 28 * *",
    "0 9 31 * *",
    "*/10 * * * *",
    "0 9 1 * 1",
    "0 9 * 3 1",
  ];
  const patterns = ["*", "*.pdf", "In box/2027/*.{xlsx,xls,csv}", "Bills [[]old[]]/*", "**/*.pdf", "scan-*.pdf"];
  for (const triggers of [
    ...crons.map((cron) => ({ cron, when_new: null })),
    ...patterns.map((when_new) => ({ cron: null, when_new })),
    { cron: "0 9 * * *", when_new: "*" },
    { cron: null, when_new: null },
  ]) {
    expect(triggersOf(scheduleOf(triggers))).toEqual(triggers);
  }
});

test("a range of days is shown as its days, and a folder by its own name", () => {
  expect(scheduleOf({ cron: "0 9 * * 5-7", when_new: null }).weekdays).toEqual([5, 6, 0]);
  expect(scheduleOf({ cron: null, when_new: "Bills [[]old[]]/*" }).folder).toBe("Bills [old]");
});
