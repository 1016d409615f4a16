// What the native menus ask of the page.

import type { Shortcut } from "../protocol";
import { pressMenuKey } from "../shell";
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

/** With Ctrl. WebView2 gives them to the page instead of the menu. */
const KEYS: Record<string, Shortcut> = {
  n: "new_task",
  o: "choose_folder",
  f: "search",
  b: "side_panel",
  ",": "settings",
  ".": "stop",
};
const SHELL_KEYS = ["q", "=", "+", "-", "0"];

function act(shortcut: Shortcut): void {
  // An open dialog belongs to the conversation and the folder behind it.
  if (overlay.value === null || ["ask_to_quit", "ask_to_close", "stop"].includes(shortcut)) ACTS[shortcut]();
}

function actOnKey(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const shortcut = KEYS[key];
  // AltGr comes as Ctrl with Alt.
  if (!event.ctrlKey || event.altKey || event.defaultPrevented || !(shortcut || SHELL_KEYS.includes(key))) return;
  event.preventDefault();
  if (shortcut) act(shortcut);
  else void pressMenuKey(key);
}

export function followShortcuts(): void {
  addEventListener("shortcut", (event) => act((event as CustomEvent<Shortcut>).detail));
  if (!navigator.userAgent.includes("Macintosh")) addEventListener("keydown", actOnKey);
}
