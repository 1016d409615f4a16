// What the side panel shows.

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { PreviewTarget } from "../protocol";
import { closeStage, staged } from "./stage";

export type Tab = "files" | "changes" | "preview" | "spend";

function widthOver(pixels: number): Signal<boolean> {
  const query = matchMedia(`(min-width: ${pixels + 1}px)`);
  const isOver = signal(query.matches);
  query.onchange = ({ matches }) => {
    isOver.value = matches;
  };
  return isOver;
}

/** Whether the window is wide enough for so many columns. */
export const fitsTwo = widthOver(640);
const fitsThree = widthOver(1039);

export const showsPanel = signal(false);
fitsThree.subscribe((fits) => {
  showsPanel.value = fits;
});
/** There is no room for the sidebar. */
export const isCrowded = computed(
  () => staged.value !== null || !fitsTwo.value || (showsPanel.value && !fitsThree.value),
);
/** It counts only while the window is crowded. */
export const showsSidebar = signal(false);
export const tab = signal<Tab>("files");
/** The task that Review was pressed for. Without it, Changes shows the latest task that made any. */
export const reviewed = signal<string | null>(null);

export const previewed = signal<PreviewTarget | null>(null);

export function openTab(next: Tab): void {
  batch(() => {
    closeStage();
    showsPanel.value = true;
    tab.value = next;
  });
}

/** The panel makes way for the stage, so asking for it closes that. */
export function togglePanel(): void {
  showsPanel.value = staged.value !== null || !showsPanel.value;
  closeStage();
}

export function preview(target: PreviewTarget): void {
  previewed.value = target;
  openTab("preview");
}

export function review(task: string): void {
  reviewed.value = task;
  openTab("changes");
}
