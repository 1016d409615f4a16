// The page's only way out: the commands of the Rust shell. Each rejects with a `Failure`.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { Background, Failure, Look, Request, Response, ShellFacts, Update, Updates, UpdateWish } from "./protocol";

type ResponseTo<Name> = Name extends Response["type"] ? Extract<Response, { type: Name }> : { type: "done" };

async function call<T>(command: string, values: Record<string, unknown>): Promise<T> {
  try {
    return await invoke<T>(command, values);
  } catch (error) {
    // Tauri itself rejects with a string.
    const isFailure = typeof error === "object" && error !== null && "problem" in error;
    throw isFailure ? error : ({ problem: { type: "unexpected" }, details: String(error) } satisfies Failure);
  }
}

/** What the shell wrote into the page, so that the first screen needn't wait for `subscribe`. */
export function takeFirstUpdates(): Update[] {
  const holder = document.getElementById("first-updates");
  holder?.remove();
  return JSON.parse(holder?.textContent ?? "[]");
}

/** Requests wait for it, since the updates that they cause would otherwise be lost. */
let subscribing: Promise<unknown> = Promise.resolve();

export function subscribe(receive: (update: Update) => void, after: Promise<unknown> | null): Promise<void> {
  const channel = new Channel<Update[]>((updates) => updates.forEach(receive));
  const done = Promise.resolve(after).then(() => call<void>("subscribe", { channel }));
  subscribing = Promise.allSettled([done]);
  return done;
}

export function request<R extends Request>(request: R): Promise<ResponseTo<R["type"]>> {
  return subscribing.then(() => call("request", { request }));
}

export function chooseFolder(title: string): Promise<void> {
  return call("choose_folder", { title });
}

/** They arrive as an update. */
export function chooseAttachments(title: string): Promise<void> {
  return call("choose_attachments", { title });
}

/** Resolves to whether a file was written. */
export function exportSpend(title: string, month: string): Promise<boolean> {
  return call("export_spend", { title, month });
}

export function openFile(path: string, opening: "if_harmless" | "anyway" | "in_folder"): Promise<void> {
  return call("open_file", { path, opening });
}

/** The name of the program that would open it, where the system says. */
export function programFor(path: string): Promise<string | null> {
  return call("program_for", { path });
}

export function setConversationWidth(width: number): Promise<void> {
  return call("set_conversation_width", { width });
}

export function openLink(url: string): Promise<void> {
  return call("open_link", { url });
}

export function exportText(title: string, name: string, text: string): Promise<boolean> {
  return call("export_text", { title, name, text });
}

export function reportPaint(): Promise<void> {
  return call("painted", {});
}

export function shellFacts(): Promise<ShellFacts> {
  return call("shell_facts", {});
}

export function setLook(look: Look): Promise<void> {
  return call("set_look", { look });
}

/** The shell shows it only while the window is in the background. */
export function notify(title: string, body: string): Promise<void> {
  return call("notify", { title, body });
}

/** Sets whether Kalfa starts at login, unless that is `null`. */
export function background(startsAtLogin: boolean | null): Promise<Background> {
  return call("background", { startsAtLogin });
}

export function addSkill(title: string, isZip: boolean): Promise<void> {
  return call("add_skill", { title, isZip });
}

export function pressMenuKey(key: string): Promise<void> {
  return call("press_menu_key", { key });
}

/** Resolves to how things stand. Later news comes as an `updates` event. */
export function updates(wish: UpdateWish | null): Promise<Updates> {
  return call("updates", { wish });
}

export function quit(): Promise<void> {
  return call("quit", {});
}
