// Node's file functions, on the staged folder.

import type { Buffer } from "buffer";
import { ask, askBytes, askText, checkedPath, contentOf } from "./host";
import { withKnownNames } from "./known";
import { bundle } from "./lazy";

type Kind = "file" | "folder" | "link" | "special";
type Encoding = string | { encoding?: string | null; flag?: string } | null;

interface Found {
  path: string;
  kind: Kind;
}

const file = <T>(act: string, more: object, content?: string | ArrayBuffer): T =>
  ask<T>({ op: "file", act, ...more }, content);
const encodingOf = (options?: Encoding): string | null =>
  typeof options === "string" ? options : (options?.encoding ?? null);
const flagOf = (options?: Encoding): string => (typeof options === "object" && options?.flag) || "";
const isUtf8 = (encoding: string | null): boolean => /^utf-?8$/i.test(encoding ?? "");
const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes((error as { code?: string }).code ?? "");

class OfKind {
  readonly #kind: Kind;
  constructor(kind: Kind) {
    this.#kind = kind;
  }
  isFile(): boolean {
    return this.#kind === "file";
  }
  isDirectory(): boolean {
    return this.#kind === "folder";
  }
  isSymbolicLink(): boolean {
    return this.#kind === "link";
  }
}

function stat(path: string, followsLink: boolean, options?: { throwIfNoEntry?: boolean }): OfKind | undefined {
  try {
    const request = { path: checkedPath(path), follows_link: followsLink };
    const { kind, size, modified, created } = file<{ kind: Kind; size: number; modified: number; created: number }>(
      "stat",
      request,
    );
    const times = { mtime: new Date(modified), mtimeMs: modified, birthtime: new Date(created), birthtimeMs: created };
    return Object.assign(new OfKind(kind), { size, ...times, ctime: times.mtime, ctimeMs: modified });
  } catch (error) {
    if (options?.throwIfNoEntry === false && isMissing(error)) return undefined;
    throw error;
  }
}

function readFileSync(path: string, options?: Encoding): string | Buffer {
  const encoding = encodingOf(options);
  if (isUtf8(encoding)) return askText({ op: "read_text", path: checkedPath(path) });
  const bytes = bundle("buffer").Buffer.from(askBytes({ op: "file", act: "read", path: checkedPath(path) }));
  return encoding ? bytes.toString(encoding as BufferEncoding) : bytes;
}

function write(path: string, data: unknown, options: Encoding | undefined, appends: boolean): void {
  const encoding = encodingOf(options);
  const isEncoded = typeof data === "string" && encoding !== null && !isUtf8(encoding);
  const content = contentOf(isEncoded ? bundle("buffer").Buffer.from(data, encoding as BufferEncoding) : data);
  const how = { appends: appends || flagOf(options).includes("a"), only_new: flagOf(options).includes("x") };
  file("write", { path: checkedPath(path), is_text: typeof content === "string", ...how }, content);
}

function readdirSync(path = ".", options?: { withFileTypes?: boolean; recursive?: boolean }): (string | OfKind)[] {
  const all: (string | OfKind)[] = [];
  const folders = [""];
  for (const below of folders) {
    const parentPath = below ? `${path}/${below}` : checkedPath(path);
    for (const { path: name, kind } of file<Found[]>("list", { path: parentPath })) {
      const relative = below ? `${below}/${name}` : name;
      all.push(
        options?.withFileTypes ? Object.assign(new OfKind(kind), { name, parentPath, path: parentPath }) : relative,
      );
      if (options?.recursive && kind === "folder") folders.push(relative);
    }
  }
  return all;
}

function globSync(patterns: string | string[], options: { cwd?: string } = {}): string[] {
  const unknown = Object.keys(options).find((name) => name !== "cwd");
  if (unknown) throw new TypeError(`globSync has no option ${unknown}, only cwd. Filter its result instead`);
  const base = options.cwd ? file<Found>("stat", { path: options.cwd, follows_link: true }).path : "";
  const prefix = base && `${base}/`;
  const found = [patterns]
    .flat()
    .flatMap((pattern) => file<Found[]>("glob", { pattern: prefix + checkedPath(pattern) }));
  return [...new Set(found.map(({ path }) => path.slice(prefix.length)))];
}

function existsSync(path: string): boolean {
  return stat(path, true, { throwIfNoEntry: false }) !== undefined;
}

function rmSync(path: string, options?: { recursive?: boolean; force?: boolean }): void {
  try {
    file("remove", { path: checkedPath(path), is_recursive: options?.recursive === true });
  } catch (error) {
    if (!(options?.force && isMissing(error))) throw error;
  }
}

const copy = (from: string, to: string): void => void file("copy", { from: checkedPath(from), to: target(to, from) });

/** It is the whole new path, which a slash at its end suggests was forgotten. */
function target(to: string, from: string): string {
  if (checkedPath(to).endsWith("/") && stat(from, false)?.isFile())
    throw new Error(`${to} needs the file's name at its end`);
  return to;
}

const functions = {
  readFileSync,
  writeFileSync: (path: string, data: unknown, options?: Encoding): void => write(path, data, options, false),
  appendFileSync: (path: string, data: unknown, options?: Encoding): void => write(path, data, options, true),
  readdirSync,
  globSync,
  statSync: (path: string, options?: { throwIfNoEntry?: boolean }): OfKind | undefined => stat(path, true, options),
  lstatSync: (path: string, options?: { throwIfNoEntry?: boolean }): OfKind | undefined => stat(path, false, options),
  existsSync,
  accessSync: (path: string): void => void stat(path, true),
  mkdirSync: (path: string): void => void file("make_folder", { path: checkedPath(path) }),
  renameSync: (from: string, to: string): void =>
    void file("rename", { from: checkedPath(from), to: target(to, from) }),
  copyFileSync: copy,
  cpSync(from: string, to: string, options?: { filter?: unknown }): void {
    if (options?.filter) throw new TypeError("cpSync has no filter here. Copy the files that globSync finds instead");
    copy(from, to);
  },
  rmSync,
  rmdirSync: rmSync,
  unlinkSync: (path: string): void => rmSync(path),
};

const promised = Object.entries(functions).map(([name, work]) => [
  name.replace(/Sync$/, ""),
  async (...values: unknown[]): Promise<unknown> => Reflect.apply(work, undefined, values),
]);

export const promises = withKnownNames("fs.promises", Object.fromEntries(promised));
export const fs = withKnownNames("fs", { ...functions, promises });
