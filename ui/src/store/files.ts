// The parts of the file tree that are open, and the file in the viewer.

import { signal } from "@preact/signals";
import type { FileView, Listing } from "../protocol";
import { request } from "../shell";
import { type Loaded, settled } from "./loading";

/** By path. A folder is open while it is in here. */
export const listings = signal<ReadonlyMap<string, Loaded<Listing>>>(new Map());
export const viewed = signal<{ path: string; view: Loaded<FileView> } | null>(null);

/** Counts the changes that the watcher has seen. */
export const fileChanges = signal(0);

const newestLoad = new Map<string, symbol>();

/** Keeps a slow answer from replacing a newer one. */
async function load<T>(name: string, work: Promise<T>, keep: (loaded: Loaded<T>) => void): Promise<void> {
  const ticket = Symbol();
  newestLoad.set(name, ticket);
  const loaded = await settled(work);
  if (newestLoad.get(name) === ticket) keep(loaded);
}

function list(path: string): void {
  const listing = request({ type: "list_folder", path }).then((response) => response.listing);
  void load(`list ${path}`, listing, (loaded) => {
    if (listings.value.has(path)) listings.value = new Map(listings.value).set(path, loaded);
  });
}

export function toggleFolder(path: string): void {
  if (listings.value.has(path)) {
    listings.value = new Map([...listings.value].filter(([open]) => !`${open}/`.startsWith(`${path}/`)));
  } else {
    listings.value = new Map(listings.value).set(path, null);
    list(path);
  }
}

export function viewFile(path: string): void {
  if (viewed.value?.path !== path) viewed.value = { path, view: null };
  const view = request({ type: "view_file", path }).then((response) => response.view);
  void load("view", view, (loaded) => {
    if (viewed.value?.path === path) viewed.value = { path, view: loaded };
  });
}

export function resetFiles(isUsable: boolean): void {
  newestLoad.clear();
  viewed.value = null;
  listings.value = new Map();
  if (isUsable) toggleFolder("");
}

export function receiveChanges(folders: string[]): void {
  fileChanges.value += 1;
  folders.filter((path) => listings.value.has(path)).forEach(list);
  const path = viewed.value?.path;
  if (path !== undefined && folders.includes(path.split("/").slice(0, -1).join("/"))) viewFile(path);
}
