// A routine's times in words.

import { t } from "../words";
import { LOCALE } from "../words/format";
import { FILE_KINDS, scheduleOf, type Triggers } from "./schedule";

const words = t.routines;
/** 1 January 2023 was a Sunday. */
const dayOfWeek = (number: number): Date => new Date(2023, 0, 1 + number);

export const weekdayName = (number: number, weekday: "long" | "short"): string =>
  dayOfWeek(number).toLocaleDateString(LOCALE, { weekday });

export const clockTime = (hour: number, minute: number): string =>
  new Date(2023, 0, 1, hour, minute).toLocaleTimeString(LOCALE, { timeStyle: "short" });

export const moment = (at: string | number): string =>
  new Date(at).toLocaleString(LOCALE, {
    weekday: "long",
    day: "numeric",
    month: "long",
    hour: "numeric",
    minute: "2-digit",
  });

export function kindName(kind: string): string {
  const known = (Object.keys(FILE_KINDS) as (keyof typeof FILE_KINDS)[]).find((name) => FILE_KINDS[name] === kind);
  return known ? words.kinds[known] : `.${kind}`;
}

export function rhythmText(triggers: Triggers): string {
  const { rhythm, hour, minute, weekdays, day, folder, kind } = scheduleOf(triggers);
  const time = clockTime(hour, minute);
  switch (rhythm) {
    case "daily":
      return words.every.day(time);
    case "weekly":
      return words.every.week(
        new Intl.ListFormat(LOCALE).format(weekdays.map((day) => weekdayName(day, "long"))),
        time,
      );
    case "monthly":
      return words.every.month(day === "L" ? null : Number(day), time);
    case "new_file":
      return words.every.file(folder, kind && kindName(kind));
    case "button":
      return words.every.button;
    case "other":
      return [triggers.cron && words.every.other, triggers.when_new && words.every.match(triggers.when_new)]
        .filter(Boolean)
        .join(" · ");
  }
}
