// What the side panel shows.

import { batch, signal } from "@preact/signals";
import type { PreviewTarget } from "../protocol";

export type Tab = "files" | "changes" | "preview" | "spend";

const WIDE_ENOUGH = matchMedia("(min-width: 1040px)");

export const showsPanel = signal(WIDE_ENOUGH.matches);
WIDE_ENOUGH.onchange = ({ matches }) => {
  showsPanel.value = matches;
};
/** It counts only where the window is too narrow to show it always. */
export const showsSidebar = signal(false);
export const tab = signal<Tab>("files");
/** The task and the change that Review was pressed for. Without it, Changes shows the latest task that made any. */
export const reviewed = signal<{ task: string; change: number | null } | null>(null);

export const previewed = signal<PreviewTarget | null>(null);

export function openTab(next: Tab): void {
  batch(() => {
    showsPanel.value = true;
    tab.value = next;
  });
}

export function preview(target: PreviewTarget): void {
  previewed.value = target;
  openTab("preview");
}

export function review(task: string, change: number | null = null): void {
  reviewed.value = { task, change };
  openTab("changes");
}
