import { signal } from "@preact/signals";
import type { Among, Changes, Direction } from "../protocol";
import { request } from "../shell";
import { show } from "./app";
import { currentId, transcript } from "./conversations";
import { type Loaded, useLoaded } from "./loading";

/** Counts what changes a receipt without an entry in the log: freeing space, and the end of a job. */
export const storeVersion = signal(0);

/** Follows the task's calls while it runs, and every undo and redo. */
export function useChanges(task: string, most: number, among: Among | null = null): Loaded<Changes> {
  const conversation = currentId.value ?? "";
  const { restores, calls, task: latest } = transcript.value;
  const load = (): Promise<Changes> =>
    request({ type: "list_changes", conversation, task, most, among }).then((response) => response.changes);
  return useLoaded(load, [task, most, restores, storeVersion.value, task === latest && calls]);
}

export function askToRestore(task: string, direction: Direction, only: number | null = null): void {
  if (currentId.value !== null)
    show({ type: "restore", order: { conversation: currentId.value, task, direction, only } });
}
