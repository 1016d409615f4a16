// What was typed or attached and not yet sent, by conversation.

import { computed, signal } from "@preact/signals";
import type { Attachment, Draft } from "../protocol";
import { request } from "../shell";
import { app, attempt, trouble } from "./app";
import { currentId } from "./conversations";
import { focusTaskBox } from "./focus";

export const NO_DRAFT: Draft = { text: "", attachments: [] };
const LARGEST_MEGABYTES = 250;
const SAVE_DELAY_MS = 300;
const unsaved = new Set<string>();

const drafts = signal<Record<string, Draft>>({});
/** A conversation's id, or for a new one its folder's path. */
export const draftPlace = computed(() => currentId.value ?? app.value?.folder?.path ?? "");
export const draft = computed(() => drafts.value[draftPlace.value] ?? NO_DRAFT);

export function changeDraft(change: Partial<Draft>, place: string = draftPlace.value): void {
  drafts.value = { ...drafts.value, [place]: { ...NO_DRAFT, ...drafts.value[place], ...change } };
  if (unsaved.size === 0) setTimeout(saveDrafts, SAVE_DELAY_MS);
  unsaved.add(place);
}

function saveDrafts(): void {
  for (const place of unsaved)
    void attempt(request({ type: "save_draft", place, draft: drafts.value[place] ?? NO_DRAFT }));
  unsaved.clear();
}

export async function loadDrafts(): Promise<void> {
  const stored = await request({ type: "read_drafts" });
  drafts.value = { ...Object.fromEntries(stored.drafts), ...drafts.value };
}

export function attach(more: Attachment[]): void {
  const { attachments } = draft.value;
  const isNew = ({ path, copy }: Attachment): boolean =>
    !attachments.some((it) => it.path === path && it.copy === copy);
  changeDraft({ attachments: [...attachments, ...more.filter(isNew)] });
}

/** Puts a reference to something in the folder after what has been typed. */
export function pointAt(parts: string[]): void {
  const typed = draft.value.text.trimEnd();
  changeDraft({ text: `${typed}${typed && "\n"}${parts.join(", ")}: ` });
  focusTaskBox();
}

export function attachPasted(name: string, content: Blob): void {
  if (content.size > LARGEST_MEGABYTES * 1e6) {
    trouble.value = {
      problem: { type: "too_large_to_attach", path: name, megabytes: LARGEST_MEGABYTES },
      details: null,
    };
    return;
  }
  const reader = new FileReader();
  reader.onload = () => {
    const data = String(reader.result).split(",")[1] ?? "";
    void attempt(request({ type: "attach_pasted", name, data }).then(({ attachment }) => attach([attachment])));
  };
  reader.readAsDataURL(content);
}
