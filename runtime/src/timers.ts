import { ask } from "./host";

type Work = (...values: unknown[]) => void;

interface Timer {
  due: number;
  /** Set for one that repeats. */
  interval: number | null;
  work: () => void;
}

const pending = new Map<number, Timer>();
let lastId = 0;

function add(work: Work, delay: unknown, values: unknown[], repeats: boolean): number {
  const millis = Math.max(Number(delay) || 0, 0);
  pending.set(++lastId, { due: Date.now() + millis, interval: repeats ? millis : null, work: () => work(...values) });
  return lastId;
}

const clear = (id: number): void => void pending.delete(id);

export const timers = {
  setTimeout: (work: Work, delay?: number, ...values: unknown[]): number => add(work, delay, values, false),
  setInterval: (work: Work, delay?: number, ...values: unknown[]): number => add(work, delay, values, true),
  setImmediate: (work: Work, ...values: unknown[]): number => add(work, 0, values, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

/** Waits for the next one. Gives whether there was one. What it throws ends the script, as a rejection does. */
export function runNextTimer(): boolean {
  let next: [number, Timer] | undefined;
  for (const entry of pending) if (!next || entry[1].due < next[1].due) next = entry;
  if (!next) return false;
  const [id, timer] = next;
  if (timer.due > Date.now()) ask({ op: "sleep", millis: Math.max(timer.due - Date.now(), 0) });
  if (timer.interval === null) pending.delete(id);
  else timer.due = Date.now() + timer.interval;
  void Promise.resolve().then(timer.work);
  return true;
}
