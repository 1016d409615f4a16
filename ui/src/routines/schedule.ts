// When a routine runs, as a form shows it. People never see cron text.

import type { RoutinePlan } from "../protocol";

/** `other` is a timetable that the form can't show, made with the command line or by the model. It is kept as it is. */
export type Rhythm = "daily" | "weekly" | "monthly" | "new_file" | "button" | "other";
export type Triggers = Pick<RoutinePlan, "cron" | "when_new">;

export interface Schedule {
  rhythm: Rhythm;
  hour: number;
  minute: number;
  /** Sunday is 0. */
  weekdays: number[];
  /** From 1 to 28, or `L` for a month's last. */
  day: string;
  /** Where new files come, and their extensions. Both may be empty. */
  folder: string;
  kind: string;
  original: Triggers;
}

export const FILE_KINDS = {
  any: "",
  pdf: "pdf",
  sheets: "{xlsx,xls,csv}",
  documents: "{docx,doc}",
  pictures: "{jpg,jpeg,png,heic}",
};

const MONDAYS: Omit<Schedule, "original"> = {
  rhythm: "weekly",
  hour: 9,
  minute: 0,
  weekdays: [1],
  day: "1",
  folder: "",
  kind: "",
};

export function scheduleOf(original: Triggers): Schedule {
  const { cron, when_new: pattern } = original;
  const known =
    cron && pattern ? null : cron ? ofCron(cron) : pattern ? ofPattern(pattern) : { rhythm: "button" as const };
  return { ...MONDAYS, ...(known ?? { rhythm: "other" }), original };
}

function ofCron(cron: string): Partial<Schedule> | null {
  const [, minute, hour, day = "", days = ""] =
    /^(\d+) (\d+) (\*|L|1?\d|2[0-8]) \* (\*|[0-7,-]+)$/.exec(cron.trim()) ?? [];
  if (!hour || (day !== "*" && days !== "*")) return null;
  const time = { hour: Number(hour), minute: Number(minute) };
  if (days === "*") return day === "*" ? { ...time, rhythm: "daily" } : { ...time, rhythm: "monthly", day };
  const weekdays = days.split(",").flatMap((part) => {
    const [first = 0, last = first] = part.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => (first + step) % 7);
  });
  return { ...time, rhythm: "weekly", weekdays };
}

function ofPattern(pattern: string): Partial<Schedule> | null {
  const [whole, folder = "", kind = ""] = /^(?:((?:[^*?[\]{}]|\[.\])+)\/)?\*(?:\.([^/*]+))?$/.exec(pattern) ?? [];
  return whole ? { rhythm: "new_file", folder: folder.replace(/\[(.)\]/g, "$1"), kind } : null;
}

export function triggersOf({ rhythm, hour, minute, weekdays, day, folder, kind, original }: Schedule): Triggers {
  const at = (days: string): Triggers => ({ cron: `${minute} ${hour} ${days}`, when_new: null });
  switch (rhythm) {
    case "daily":
      return at("* * *");
    case "weekly":
      return at(`* * ${weekdays.toSorted().join(",")}`);
    case "monthly":
      return at(`${day} * *`);
    case "new_file": {
      // A folder's name may hold signs that mean something in a pattern.
      const place = folder.replace(/[*?[\]{}]/g, "[$&]");
      return { cron: null, when_new: `${place && `${place}/`}*${kind && `.${kind}`}` };
    }
    case "button":
      return { cron: null, when_new: null };
    case "other":
      return { cron: original.cron, when_new: original.when_new };
  }
}
