// The page's only way out: the commands of the Rust shell. Each rejects with a `Failure`.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { Failure, Request, Response, Update } from "./protocol";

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

export function subscribe(receive: (update: Update) => void): Promise<void> {
  return call("subscribe", { channel: new Channel(receive) });
}

export function request<R extends Request>(request: R): Promise<ResponseTo<R["type"]>> {
  return call("request", { request });
}

export function chooseFolder(title: string): Promise<void> {
  return call("choose_folder", { title });
}

/** They arrive as an update. */
export function chooseAttachments(title: string): Promise<void> {
  return call("choose_attachments", { title });
}

/** Resolves to whether a file was written. */
export function exportSpend(title: string): Promise<boolean> {
  return call("export_spend", { title });
}

export function openFile(path: string, opening: "if_harmless" | "anyway" | "in_folder"): Promise<void> {
  return call("open_file", { path, opening });
}

export function openLink(url: string): Promise<void> {
  return call("open_link", { url });
}
