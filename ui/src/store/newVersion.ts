// Updates of Kalfa itself.

import { signal } from "@preact/signals";
import type { Updates, UpdateWish } from "../protocol";
import { updates } from "../shell";

export const newVersion = signal<Updates | null>(null);

/** Counts the shell's news, which an answer that was already on its way must not overwrite. */
let heard = 0;

export async function wishForUpdates(wish: UpdateWish | null): Promise<void> {
  const before = heard;
  const standing = await updates(wish);
  if (heard === before) newVersion.value = standing;
}

export function followNewVersions(): void {
  addEventListener("updates", (event) => {
    heard += 1;
    newVersion.value = (event as CustomEvent<Updates>).detail;
  });
  void wishForUpdates(null);
}
