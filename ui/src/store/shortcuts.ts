// What the native menus ask of the page.

import type { Shortcut } from "../protocol";
import { overlay, pickFolder, show } from "./app";
import { isRunning, select, stopTask } from "./conversations";
import { showsSidebar, togglePanel } from "./panel";

const ACTS: Record<Shortcut, () => void> = {
  new_task: () => select(null),
  choose_folder: pickFolder,
  settings: () => show({ type: "settings" }),
  about: () => show({ type: "settings", part: "about" }),
  ask_to_quit: () => show({ type: "quit" }),
  ask_to_close: () => show({ type: "close" }),
  routines: () => show({ type: "routines" }),
  stop: () => isRunning.value && stopTask(),
  side_panel: togglePanel,
  search: () => {
    const finder = document.querySelector<HTMLElement>(".stage [type=search]");
    if (finder) return finder.focus();
    showsSidebar.value = true;
    requestAnimationFrame(() => document.querySelector<HTMLElement>("nav [type=search]")?.focus());
  },
};

export function followShortcuts(): void {
  addEventListener("shortcut", (event) => {
    const shortcut = (event as CustomEvent<Shortcut>).detail;
    // An open dialog belongs to the conversation and the folder behind it.
    if (overlay.value === null || ["ask_to_quit", "ask_to_close", "stop"].includes(shortcut)) ACTS[shortcut]();
  });
}
