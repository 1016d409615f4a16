// The jobs, servers and open connections of every conversation that has any.

import { computed, signal } from "@preact/signals";
import type { CommandsView } from "../protocol";
import { noteQuestion } from "./attention";
import { currentId } from "./conversations";
import { preview } from "./panel";

const IDLE: CommandsView = { jobs: [], questions: [], ports: [] };

export const allCommands = signal<Record<string, CommandsView>>({});
export const commands = computed(() => allCommands.value[currentId.value ?? ""] ?? IDLE);

/** A conversation's first server is shown as soon as it listens. */
export function receiveCommands(conversation: string, view: CommandsView): void {
  const hadServer = (allCommands.value[conversation]?.ports.length ?? 0) > 0;
  if (view.questions.length > (allCommands.value[conversation]?.questions.length ?? 0)) noteQuestion(conversation);
  allCommands.value = { ...allCommands.value, [conversation]: view };
  const [port] = view.ports;
  if (port !== undefined && !hadServer && conversation === currentId.value)
    preview({ type: "server", conversation, port });
}
