// The open folder's conversations, and the one on screen.

import { batch, computed, signal } from "@preact/signals";
import type { Attachment, Conversation, Entry, Live } from "../protocol";
import { request } from "../shell";
import { app, attempt, send, trouble } from "./app";
import { announce, noteActivity } from "./attention";
import { paced } from "./pacing";
import { previewed, reviewed, showsSidebar } from "./panel";
import { EMPTY, extend, flow, opened, SILENT } from "./transcript";

/** Newest first. */
export const conversations = signal<Conversation[]>([]);
/** `null` while the next task would start a new conversation. */
export const currentId = signal<string | null>(null);
export const current = computed(() => conversations.value.find(({ id }) => id === currentId.value) ?? null);
export const isRunning = computed(() => current.value !== null && current.value.activity.type !== "ended");
export const transcript = signal(EMPTY);
export const stream = signal(SILENT);

/** Messages sent to running tasks, each with the number of interjections after which it has joined. */
const sent = signal<{ conversation: string; text: string; place: number }[]>([]);
export const queued = computed(() =>
  sent.value.filter(
    ({ conversation, place }) => conversation === currentId.value && place > transcript.value.interjections,
  ),
);

/** How many entries are shown at first, however long the conversation is. */
const PAGE = 100;

let undrawn = SILENT;
const drawStream = paced(() => {
  stream.value = undrawn;
});
let justStarted: string | null = null;

export function select(id: string | null): void {
  undrawn = SILENT;
  batch(() => {
    currentId.value = id;
    previewed.value = null;
    showsSidebar.value = false;
    reviewed.value = null;
    transcript.value = EMPTY;
    stream.value = SILENT;
  });
  if (id !== null) void attempt(request({ type: "watch", conversation: id, most: PAGE }));
}

export function showEarlier(): void {
  const { seq, first } = transcript.value;
  if (currentId.value !== null)
    void send({ type: "watch", conversation: currentId.value, most: seq - first + 4 * PAGE });
}

export async function startTask(text: string, attachments: Attachment[]): Promise<boolean> {
  const conversation = currentId.value;
  const place = transcript.value.interjections + queued.value.length + 1;
  trouble.value = null;
  reviewed.value = null;
  return attempt(
    request({ type: "start_task", conversation, text, attachments }).then((started) => {
      if (conversation === null) justStarted = started.conversation;
      if (conversation === null) select(started.conversation);
      else if (started.queued) sent.value = [...sent.value, { conversation, text, place }];
    }),
  );
}

export function continueTask(add = false): void {
  if (currentId.value !== null) void send({ type: "continue_task", conversation: currentId.value, add });
}

export function stopTask(): void {
  if (currentId.value !== null) void send({ type: "stop", conversation: currentId.value });
}

export function answer(call: string, allowed: boolean): void {
  if (currentId.value !== null) void send({ type: "answer", conversation: currentId.value, call, allowed });
}

export function receiveConversation(changed: Conversation): void {
  noteActivity(changed);
  if (changed.folder !== app.value?.folder?.path) return;
  const others = conversations.value.filter(({ id }) => id !== changed.id);
  conversations.value = [changed, ...others].sort((a, b) => b.updated_at - a.updated_at);
}

export function receiveOpened(conversation: string, before: Entry[], entries: Entry[]): void {
  if (conversation !== currentId.value) return;
  undrawn = SILENT;
  // The count goes on, since the queued messages are known by it.
  const { seq, interjections } = transcript.value;
  transcript.value = { ...opened(before, entries), ...(seq > 0 && { interjections }) };
  // A new task's first reply can be here already.
  if (conversation === justStarted) announce(conversation, entries);
  justStarted = null;
}

export function receiveEntries(conversation: string, entries: Entry[]): void {
  // Entries that were on their way when the conversation was selected again come once more.
  if (conversation !== currentId.value || transcript.value.seq === 0) return;
  announce(conversation, entries);
  undrawn = SILENT;
  batch(() => {
    transcript.value = extend(transcript.value, entries);
    stream.value = SILENT;
  });
}

export function receiveLive(conversation: string, live: Live): void {
  if (conversation !== currentId.value) return;
  undrawn = flow(undrawn, live);
  drawStream();
}
