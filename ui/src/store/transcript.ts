// Turns a conversation's log, and what is streaming, into what is drawn.

import type {
  Action,
  Attachment,
  Block,
  CallResult,
  Ceiling,
  Entry,
  Failure,
  Fill,
  Live,
  Proposal,
  Question,
  Reached,
  Remark,
  Status,
  WebSource,
} from "../protocol";

export interface Call {
  id: string;
  action: Action;
  /** Set while it waits for the person. */
  question: Question | null;
  /** What a script would change, once it has run. */
  proposal: Proposal | null;
  result: CallResult | null;
}

export type Item = { key: number } & (
  | { type: "words"; text: string; attachments: Attachment[] }
  | { type: "unread"; path: string; remark: Remark | null }
  | { type: "routine"; name: string; files: string[] }
  | { type: "stepped_in" }
  | { type: "dropped"; refused: boolean }
  | { type: "unreadable"; isNewer: boolean }
  | { type: "reply"; blocks: Block[]; cut: boolean; isAnswer: boolean }
  | { type: "stopped_reply"; text: string }
  | { type: "calls"; calls: Call[] }
  | { type: "compacted"; summary: string; byModel: boolean }
  | {
      type: "end";
      task: string;
      status: Status;
      failure: Failure | null;
      reached: Reached | null;
      result: unknown;
      sources: WebSource[];
    }
);

export interface Transcript {
  items: Item[];
  /** The numbers of its first and last entries. */
  first: number;
  seq: number;
  /** The latest one. */
  task: string;
  /** How many calls have finished, and how many undos and redos. Both can change a receipt. */
  calls: number;
  restores: number;
  /** The latest task's ceiling, its result if it has submitted one, and how full the context is. */
  ceiling: Ceiling | null;
  result: unknown;
  fill: Fill | null;
  /** The id of the routine that it began as a run of. */
  routine: string | null;
  /** What the latest task has from the web. */
  sources: WebSource[];
}

export const EMPTY: Transcript = {
  items: [],
  first: 1,
  seq: 0,
  task: "",
  calls: 0,
  restores: 0,
  ceiling: null,
  result: null,
  fill: null,
  routine: null,
  sources: [],
};

/** For the end of a conversation. `before` only sets the task and its terms. */
export function opened(before: Entry[], entries: Entry[]): Transcript {
  return extend({ ...extend(EMPTY, before), items: [], first: entries[0]?.seq ?? 1 }, entries);
}

/** Items that an entry doesn't touch keep their identity, so they aren't drawn again. */
export function extend(before: Transcript, entries: Entry[]): Transcript {
  const after = { ...before, items: [...before.items] };
  for (const entry of entries) {
    if (entry.seq > after.seq) {
      after.seq = entry.seq;
      apply(after, entry);
    }
  }
  return after;
}

function apply(transcript: Transcript, { seq: key, event }: Entry): void {
  const { items } = transcript;
  const last = items.at(-1);
  switch (event.type) {
    case "task_started":
      Object.assign(transcript, { task: event.task, ceiling: event.terms.ceiling, result: null, sources: [] });
      items.push({ key, type: "words", text: event.text, attachments: event.attachments });
      break;
    case "task_continued":
      transcript.ceiling = event.terms.ceiling;
      if (last?.type === "end") items.pop();
      break;
    case "terms_changed":
      transcript.ceiling = event.terms.ceiling;
      break;
    case "unreadable":
      if (last?.type !== "unreadable") items.push({ key, type: "unreadable", isNewer: event.is_newer });
      break;
    case "interjected":
      items.push({ key, type: "words", text: event.text, attachments: event.attachments });
      break;
    case "attachment_read": {
      const { outcome, remark } = event.result;
      if (remark || outcome !== "done") items.push({ key, type: "unread", path: event.attachment.path, remark });
      break;
    }
    case "routine_began":
      transcript.routine = event.routine;
      items.push({ key, type: "routine", name: event.name, files: event.files });
      break;
    case "replayed":
      if (event.failed) items.push({ key, type: "stepped_in" });
      break;
    case "media_dropped":
      items.push({ key, type: "dropped", refused: event.refused });
      break;
    case "compacted":
      items.push({ key, type: "compacted", summary: event.summary, byModel: event.by_model });
      break;
    case "submitted":
      transcript.result = event.result;
      break;
    case "replied": {
      transcript.fill = event.fill;
      const blocks = event.blocks.filter((block) => "text" in block && block.text.trim() !== "");
      const isAnswer = event.blocks.every(({ type }) => type !== "call");
      if (blocks.length > 0 || event.cut) items.push({ key, type: "reply", blocks, cut: event.cut, isAnswer });
      break;
    }
    case "reply_stopped":
      items.push({ key, type: "stopped_reply", text: event.text });
      break;
    case "call_started": {
      const call = { id: event.call, action: event.action, question: null, proposal: null, result: null };
      if (last?.type === "calls") items[items.length - 1] = { ...last, calls: [...last.calls, call] };
      else items.push({ key, type: "calls", calls: [call] });
      break;
    }
    case "proposed":
      changeCall(items, event.call, { proposal: event.proposal });
      break;
    case "asked":
      changeCall(items, event.call, { question: event.question });
      break;
    case "answered":
      changeCall(items, event.call, { question: null });
      break;
    case "restored":
      transcript.restores += 1;
      break;
    case "call_finished":
      transcript.calls += 1;
      transcript.sources = joined(transcript.sources, event.result.web?.sources ?? []);
      changeCall(items, event.call, { question: null, result: event.result });
      break;
    case "task_ended": {
      // "Stop and keep" ends a task that had only paused.
      if (last?.type === "end") items.pop();
      const { status, failure, reached } = event;
      const { task, result, sources } = transcript;
      items.push({ key, type: "end", task, status, failure, reached, result, sources });
      break;
    }
  }
}

function joined(sources: WebSource[], more: WebSource[]): WebSource[] {
  return [...sources, ...more.filter(({ url }) => sources.every((other) => other.url !== url))];
}

function changeCall(items: Item[], id: string, change: Partial<Call>): void {
  const index = items.findLastIndex((item) => item.type === "calls");
  const item = items[index];
  if (item?.type === "calls") {
    items[index] = { ...item, calls: item.calls.map((call) => (call.id === id ? { ...call, ...change } : call)) };
  }
}

/** What a reply says to the person. */
export function replyText(blocks: Block[]): string {
  return blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
}

export interface Stream {
  thinking: string;
  text: string;
  /** The newest of what isn't text. */
  state: Exclude<Live, { type: "text" | "thinking" }> | null;
}

export const SILENT: Stream = { thinking: "", text: "", state: null };

export function flow(stream: Stream, live: Live): Stream {
  switch (live.type) {
    case "thinking":
      return { ...stream, thinking: stream.thinking + live.text, state: null };
    case "text":
      return { ...stream, text: stream.text + live.text, state: null };
    case "preparing":
      return { ...stream, state: live };
    default:
      return { ...SILENT, state: live };
  }
}
