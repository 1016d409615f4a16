// What the rest of the window needs to know of routines.

import { computed, effect } from "@preact/signals";
import type { RoutineRun } from "../protocol";
import { app } from "./app";
import { lastSeen } from "./attention";

export const hasFailed = ({ status }: RoutineRun): boolean =>
  status !== null && status !== "done" && status !== "stopped";

/** Some routine's last run failed or waits, or its folder is out of reach. */
export const routinesNeedLook = computed(() =>
  (app.value?.routines ?? []).some(
    ({ trouble, runs: [last] }) =>
      trouble ||
      (last &&
        (hasFailed(last) || last.needed_model || lastSeen.value[last.conversation ?? ""]?.activity.type === "waiting")),
  ),
);

/** Resolves once the page shows that routine's folder. The update can come after the request's answer. */
export function whenOpen(id: string): Promise<void> {
  return new Promise((resolve) => {
    const stop = effect(() => {
      const { routines = [], folder } = app.value ?? {};
      if (routines.find((routine) => routine.id === id)?.folder === folder?.path) setTimeout(() => resolve(stop()));
    });
  });
}
