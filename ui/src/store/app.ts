// What the window shows outside a conversation.

import { signal } from "@preact/signals";
import type { AppState, Conversation, Failure, MonthSpend, Request, RestoreOrder, SkillDraft } from "../protocol";
import type { RoutineDraft } from "../routines/drafts";
import { chooseFolder, request } from "../shell";
import { t } from "../words";

export type SettingsPart = "models" | "commands" | "tools" | "skills" | "general" | "about";

export type Overlay =
  | { type: "settings"; part?: SettingsPart }
  | { type: "models" | "coverage" | "ceiling" | "price" | "instructions" | "new_store" | "quit" | "close" | "routines" }
  | { type: "routine"; draft: RoutineDraft }
  | { type: "skill"; skill: SkillDraft }
  | { type: "rename" | "delete"; conversation: Conversation }
  | { type: "link"; url: string }
  | { type: "may_run"; path: string }
  | { type: "restore"; order: RestoreOrder };

export const app = signal<AppState | null>(null);
export const month = signal<MonthSpend | null>(null);
/** Kalfa can't work at all. */
export const fatal = signal<Failure | null>(null);
/** The last request that failed and has no place of its own to say so. */
export const trouble = signal<Failure | null>(null);
export const isOnline = signal(navigator.onLine);
export const overlay = signal<Overlay | null>(null);

/** The open folder itself has an empty path. */
export const folderName = (path: string): string => path || (app.value?.folder?.name ?? "");

/** Resolves to whether the work succeeded. A failure goes to the banner. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (failure) {
    trouble.value = failure as Failure;
    return false;
  }
}

export function send(message: Request): Promise<boolean> {
  trouble.value = null;
  return attempt(request(message));
}

export function pickFolder(): void {
  trouble.value = null;
  void attempt(chooseFolder(t.folder.dialogTitle));
}

export function show(next: Overlay | null): void {
  overlay.value = next;
}

for (const change of ["online", "offline"]) {
  addEventListener(change, () => {
    isOnline.value = navigator.onLine;
  });
}
