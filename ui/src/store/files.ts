// Where the person is among the folder's files.

import { batch, signal } from "@preact/signals";
import type { Browsing } from "../protocol";

const TOP: Browsing = { folder: "", words: "", order: "name" };
/** Sorting a large folder again for each of a task's changes would keep it busy. */
const REFRESH_GAP_MS = 300;

export const browsing = signal(TOP);
/** Counts the changes to what is listed. */
export const listVersion = signal(0);
/** Counts the changes that the watcher has seen. */
export const fileChanges = signal(0);
/** The files that are ticked, by their paths. */
export const ticked = signal<ReadonlySet<string>>(new Set());
/** How far each list was scrolled. */
export const scrolled = new Map<string, number>();

let isRefreshDue = false;

export function browse(change: Partial<Browsing>): void {
  batch(() => {
    browsing.value = { ...browsing.value, ...change };
    listVersion.value += 1;
  });
}

export function toggleTick(path: string): void {
  const next = new Set(ticked.value);
  if (!next.delete(path)) next.add(path);
  ticked.value = next;
}

export function resetFiles(): void {
  scrolled.clear();
  ticked.value = new Set();
  browse({ ...TOP, order: browsing.value.order });
}

export function receiveChanges(folders: string[]): void {
  fileChanges.value += 1;
  const { folder, words } = browsing.value;
  if (!words && !folders.some((changed) => `${folder}/`.startsWith(changed && `${changed}/`))) return;
  if (isRefreshDue) return;
  isRefreshDue = true;
  setTimeout(() => {
    isRefreshDue = false;
    listVersion.value += 1;
  }, REFRESH_GAP_MS);
}
