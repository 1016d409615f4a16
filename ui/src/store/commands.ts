// The jobs, servers and open connections of every conversation that has any.

import { computed, signal } from "@preact/signals";
import type { CommandsView, Conversation, JobEnding, JobView } from "../protocol";
import { lastSeen, noteQuestion } from "./attention";
import { currentId } from "./conversations";
import { preview } from "./panel";

const IDLE: CommandsView = { jobs: [], ended: [], questions: [], ports: [] };

export const allCommands = signal<Record<string, CommandsView>>({});
export const commands = computed(() => allCommands.value[currentId.value ?? ""] ?? IDLE);

/** The folders in which a task waits for an answer. */
export const waitingFolders = computed(() => {
  const isWaiting = ({ id, activity }: Conversation): boolean =>
    activity.type === "waiting" || Boolean(allCommands.value[id]?.questions.length);
  return new Set(
    Object.values(lastSeen.value)
      .filter(isWaiting)
      .map(({ folder }) => folder),
  );
});

/** By conversation and call. They stay when the engine forgets them. */
export const endedJobs = signal<Record<string, [JobView, JobEnding]>>({});

/** A conversation's first server is shown as soon as it listens. */
export function receiveCommands(conversation: string, view: CommandsView): void {
  const hadServer = (allCommands.value[conversation]?.ports.length ?? 0) > 0;
  if (view.questions.length > (allCommands.value[conversation]?.questions.length ?? 0)) noteQuestion(conversation);
  allCommands.value = { ...allCommands.value, [conversation]: view };
  if (view.ended.length > 0)
    endedJobs.value = {
      ...endedJobs.value,
      ...Object.fromEntries(view.ended.map((own) => [`${conversation} ${own[0].call}`, own])),
    };
  const [port] = view.ports;
  if (port !== undefined && !hadServer && conversation === currentId.value)
    preview({ type: "server", conversation, port });
}
