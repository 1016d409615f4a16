// Tells someone who isn't looking at the page what has happened: by screen reader, or by notification.

import { signal } from "@preact/signals";
import type { Conversation, Entry } from "../protocol";
import { notify } from "../shell";
import { t } from "../words";
import { replyText } from "./transcript";

const KEPT = 4;

/** Only what is finished, so never a reply's fragments. Questions announce themselves. */
export const announcements = signal<{ key: string; text: string }[]>([]);

/** Of any folder, by their ids. */
export const lastSeen = signal<Record<string, Conversation>>({});

export function announce(conversation: string, entries: Entry[]): void {
  const news = entries
    .map((entry) => ({ key: `${conversation} ${entry.seq}`, text: spoken(entry) }))
    .filter(({ text }) => text);
  if (news.length > 0) announcements.value = [...announcements.value, ...news].slice(-KEPT);
}

function spoken({ event }: Entry): string {
  if (event.type === "task_ended") return t.status[event.status];
  if (event.type !== "replied") return "";
  return replyText(event.blocks)
    .replace(/[*`#|]/g, "")
    .trim();
}

export function noteActivity(conversation: Conversation): void {
  const { id, title, activity } = conversation;
  const wasWorking = lastSeen.value[id]?.activity.type === "working";
  lastSeen.value = { ...lastSeen.value, [id]: conversation };
  // The shell tells of a routine's runs, since there may be no page.
  if (conversation.tasks.at(-1)?.is_routine) return;
  if (wasWorking && activity.type === "waiting") noteQuestion(id);
  if (wasWorking && activity.type === "ended") void notify(title, t.status[activity.status]);
}

export function noteQuestion(conversation: string): void {
  if (lastSeen.value[conversation]?.tasks.at(-1)?.is_routine) return;
  void notify(lastSeen.value[conversation]?.title ?? "Kalfa", t.conversations.waiting);
}
