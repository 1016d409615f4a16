// What has the stage: a file or a change, shown large beside the conversation.

import { signal } from "@preact/signals";
import type { Change, Part, Showing, Shown } from "../protocol";
import { request } from "../shell";

export type Staged =
  | { type: "file"; path: string }
  | { type: "change"; task: string; change: Change }
  | { type: "moves"; task: string }
  | { type: "proposed"; conversation: string; call: string; path: string; replaces: boolean };

export const staged = signal<Staged | null>(null);

let opener: Element | null = null;

export function stage(next: Staged): void {
  if (staged.value === null) opener = document.activeElement;
  staged.value = next;
}

export function closeStage(): void {
  if (staged.peek() === null) return;
  staged.value = null;
  void request({ type: "close_stage" });
}

/** Closes it, and gives the focus back to what opened it. */
export function leaveStage(): void {
  closeStage();
  requestAnimationFrame(() => opener instanceof HTMLElement && opener.focus({ preventScroll: true }));
}

export async function showPart<P extends Part>(
  showing: Showing,
  part: P,
): Promise<Extract<Shown, { type: P["type"] }>> {
  return (await request({ type: "show", showing, part })).shown as Extract<Shown, { type: P["type"] }>;
}
