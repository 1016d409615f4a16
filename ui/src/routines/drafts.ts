// What the form for a routine opens with.

import type { Proposal, RoutinePlan, RoutineView } from "../protocol";
import { app } from "../store/app";
import { current, transcript } from "../store/conversations";
import type { Call, Item } from "../store/transcript";

export interface RoutineDraft {
  /** Of the routine that it changes. */
  id: string | null;
  plan: RoutinePlan;
  /** What its script would change, if that has just been tried. */
  trial: Proposal | null;
  /** The open conversation's model can be asked for a script. */
  canPrepare: boolean;
}

const WRITERS = ["write", "edit", "run", "use"];

/** The routine that the open conversation is a run of. */
export const ownRoutine = (): RoutineView | undefined =>
  app.value?.routines.find(({ id }) => id === transcript.value.routine);

/** Each task's calls that ended well, latest task first. */
function callsByTask(items: Item[]): Call[][] {
  const tasks: Call[][] = [[]];
  for (const item of items) {
    if (item.type === "end") tasks.unshift([]);
    if (item.type === "calls") tasks[0]?.push(...item.calls.filter(({ result }) => result?.outcome === "done"));
  }
  return tasks;
}

/** Whether the latest changes came from scripts alone. */
export function cameFromScripts(items: Item[]): boolean {
  const isOther = ({ action }: Call): boolean =>
    WRITERS.includes(action.type) || (action.type === "read_page" && action.save_as !== null);
  const latest = callsByTask(items).find((calls) => calls.some((call) => call.proposal || isOther(call)));
  return latest !== undefined && !latest.some(isOther);
}

export function ofConversation(): RoutineDraft {
  const { items } = transcript.value;
  const task = items.flatMap((item) => (item.type === "words" ? [item.text] : [])).join("\n\n");
  const plan = { name: current.value?.title ?? "", task, cron: "0 9 * * 1", when_new: null, script: null };
  return { id: null, plan, trial: null, canPrepare: cameFromScripts(items) };
}

/** In a routine's own run, a proposal is its repair, and changes only its script. */
export function ofProposal(proposed: RoutinePlan, trial: Proposal | null): RoutineDraft {
  const own = ownRoutine();
  return {
    id: own?.id ?? null,
    plan: own ? { ...own.plan, script: proposed.script } : proposed,
    trial,
    canPrepare: false,
  };
}

/** The latest script that was proposed after that entry, and passed its trial. */
export function preparedSince(seq: number): { plan: RoutinePlan; trial: Proposal } | null {
  const calls = transcript.value.items.flatMap((item) => (item.type === "calls" && item.key > seq ? item.calls : []));
  const { action, result } = calls.findLast(({ result }) => result?.trial) ?? {};
  return action?.type === "propose_routine" && result?.trial ? { plan: action.plan, trial: result.trial } : null;
}
