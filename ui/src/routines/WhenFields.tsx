import type { JSX } from "preact";
import { Segments } from "../parts/Segments";
import { request } from "../shell";
import { app } from "../store/app";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { clockTime, kindName, moment, rhythmText, weekdayName } from "./describe";
import { FILE_KINDS, type Rhythm, type Schedule, scheduleOf, triggersOf } from "./schedule";

const words = t.routines;
const MONDAY_FIRST = [1, 2, 3, 4, 5, 6, 0];
const HALF_HOURS = Array.from({ length: 48 }, (_, step) => step * 30);
const DAYS = [...Array.from({ length: 28 }, (_, day) => String(day + 1)), "L"];

interface Props {
  schedule: Schedule;
  /** The routine's own. */
  folder: string;
  onChange: (change: Partial<Schedule>) => void;
}

export function WhenFields(props: Props): JSX.Element {
  const { schedule, onChange } = props;
  const { rhythm, hour, minute, day, original } = schedule;
  const { other, ...usual } = words.rhythm;
  const labels = (scheduleOf(original).rhythm === "other" ? { ...usual, other } : usual) as Record<Rhythm, string>;
  const minutes = [...new Set([...HALF_HOURS, hour * 60 + minute])].toSorted((a, b) => a - b);
  const { cron } = triggersOf(schedule);
  return (
    <>
      <Segments name={words.when} labels={labels} chosen={rhythm} onChoose={(rhythm) => onChange({ rhythm })} />
      {rhythm === "other" && <p>{rhythmText(original)}</p>}
      {rhythm === "new_file" && <FileFields {...props} />}
      {cron && rhythm !== "other" && (
        <div class="row field-row">
          {rhythm === "weekly" && <Weekdays {...props} />}
          {rhythm === "monthly" && (
            <Choice
              name={words.day}
              value={day}
              options={DAYS.map((day) => [day, day === "L" ? words.lastDay : day])}
              onChange={(day) => onChange({ day })}
            />
          )}
          <Choice
            name={words.time}
            value={String(hour * 60 + minute)}
            options={minutes.map((all) => [String(all), clockTime(Math.floor(all / 60), all % 60)])}
            onChange={(all) => onChange({ hour: Math.floor(Number(all) / 60), minute: Number(all) % 60 })}
          />
        </div>
      )}
      {cron && <NextTimes cron={cron} />}
    </>
  );
}

function Weekdays({ schedule: { weekdays }, onChange }: Props): JSX.Element {
  const toggle = (day: number): void => {
    const others = weekdays.filter((other) => other !== day);
    if (others.length > 0) onChange({ weekdays: weekdays.includes(day) ? others : [...others, day] });
  };
  return (
    <fieldset class="segments weekdays" aria-label={words.weekdays}>
      {MONDAY_FIRST.map((day) => (
        <button type="button" key={day} aria-pressed={weekdays.includes(day)} onClick={() => toggle(day)}>
          {weekdayName(day, "short")}
        </button>
      ))}
    </fieldset>
  );
}

function FileFields({ schedule: { folder, kind }, folder: top, onChange }: Props): JSX.Element {
  // Only the open folder can be listed.
  const inside = async (): Promise<string[]> => {
    if (app.value?.folder?.path !== top) return [];
    const lists = [...new Set(["", folder])].map((path) =>
      request({ type: "list_folder", path }).then(
        ({ listing }) =>
          listing.entries
            .filter((it) => it.kind === "folder" && !it.name.startsWith("."))
            .map(({ name }) => `${path && `${path}/`}${name}`),
        () => [],
      ),
    );
    return (await Promise.all(lists)).flat();
  };
  const loaded = useLoaded(inside, [folder]);
  const folders = [...new Set(["", folder, ...(loaded && "value" in loaded ? loaded.value : [])])].toSorted();
  const kinds = [...new Set([...Object.values(FILE_KINDS), kind])];
  return (
    <div class="row field-row">
      <Choice
        name={words.where}
        value={folder}
        options={folders.map((path) => [path, path || words.folderItself])}
        onChange={(folder) => onChange({ folder })}
      />
      <Choice
        name={words.kind}
        value={kind}
        options={kinds.map((kind) => [kind, kindName(kind)])}
        onChange={(kind) => onChange({ kind })}
      />
    </div>
  );
}

function NextTimes({ cron }: { cron: string }): JSX.Element {
  const loaded = useLoaded(() => request({ type: "next_times", cron }), [cron]);
  return (
    <div class="next-times hint" aria-live="polite">
      {words.nextTimes}
      <ol>{loaded && "value" in loaded && loaded.value.times.map((time) => <li key={time}>{moment(time)}</li>)}</ol>
    </div>
  );
}

interface ChoiceProps {
  name: string;
  value: string;
  options: [value: string, label: string][];
  onChange: (value: string) => void;
}

export function Choice({ name, value, options, onChange }: ChoiceProps): JSX.Element {
  return (
    <label>
      {name}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([own, label]) => (
          <option key={own} value={own}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}
