// The open folder's conversations, and the one on screen.

import { batch, computed, signal } from "@preact/signals";
import type { Attachment, Conversation, Draft, Entry, HostAnswer, Live, Request } from "../protocol";
import { request } from "../shell";
import { app, attempt, send, trouble } from "./app";
import { announce, noteActivity } from "./attention";
import { focusTaskBox } from "./focus";
import { paced } from "./pacing";
import { previewed, reviewed, showsSidebar } from "./panel";
import { closeStage, staged } from "./stage";
import { EMPTY, extend, flow, opened, SILENT } from "./transcript";

/** Newest first. */
export const conversations = signal<Conversation[]>([]);
/** Whether their list has come. */
export const isListed = signal(false);
/** `null` while the next task would start a new conversation. */
export const currentId = signal<string | null>(null);
export const current = computed(() => conversations.value.find(({ id }) => id === currentId.value) ?? null);
export const isRunning = computed(() => current.value !== null && current.value.activity.type !== "ended");
export const transcript = signal(EMPTY);
export const stream = signal(SILENT);

/** The messages that wait for the next step of the task on screen. */
export const queued = signal<Draft[]>([]);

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
    queued.value = [];
    if (staged.value?.type !== "file") closeStage();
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
  trouble.value = null;
  reviewed.value = null;
  return attempt(
    request({ type: "start_task", conversation, text, attachments }).then((started) => {
      if (conversation === null) justStarted = started.conversation;
      if (conversation === null) select(started.conversation);
    }),
  );
}

/** The button that asked for it is about to go, and would take the focus with it. */
function steer(message: (conversation: string) => Request): void {
  if (currentId.value !== null) void send(message(currentId.value));
  focusTaskBox();
}

export function continueTask(add = false): void {
  steer((conversation) => ({ type: "continue_task", conversation, add }));
}

export function stopTask(): void {
  steer((conversation) => ({ type: "stop", conversation }));
}

export function answer(call: string, allowed: boolean): void {
  steer((conversation) => ({ type: "answer", conversation, call, allowed }));
}

export function answerHost(host: string, answer: HostAnswer): void {
  steer((conversation) => ({ type: "answer_host", conversation, host, answer }));
}

/** A page that was loaded anew goes back to its conversation, and a start offers the one that a crash cut off. */
export function receiveConversations(all: Conversation[]): void {
  conversations.value = all;
  if (!current.value && transcript.value.seq > 0) select(null);
  if (isListed.value) return;
  isListed.value = true;
  const [newest] = all;
  const wasCutOff = newest?.activity.type === "ended" && newest.activity.status === "interrupted";
  const wanted = new URLSearchParams(location.search).get("conversation") ?? (wasCutOff ? newest.id : "");
  if (all.some(({ id }) => id === wanted)) select(wanted);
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
  transcript.value = opened(before, entries);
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
