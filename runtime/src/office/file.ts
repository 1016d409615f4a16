// An Office file that the worker holds for the script. `work/src/office/` is the other side.

import { ask, checkedPath } from "../host";
import { PROBED } from "../known";

type Family = "book" | "word" | "slides";

/** A script can open thousands of files in a loop, so the worker is told which it no longer needs. */
const opened = new Map<number, WeakRef<OpenFile>>();

export class OpenFile {
  readonly #id: number;
  readonly #family: Family;
  readonly #path: string | null;

  constructor(family: Family, path: string | null) {
    const unused = [...opened].filter(([, file]) => !file.deref()).map(([id]) => id);
    for (const id of unused) opened.delete(id);
    this.#id = ask({ op: "office", kind: "open", family, path, unused });
    this.#family = family;
    this.#path = path;
    opened.set(this.#id, new WeakRef(this));
  }

  ask<T>(call: object): T {
    return ask({ op: "office", kind: this.#family, file: this.#id, call });
  }

  save(path: string | null = this.#path): void {
    if (path === null) throw new TypeError('a new workbook needs a name, as in save("name.xlsx")');
    ask({ op: "office", kind: "save", file: this.#id, path: checkedPath(path) });
  }
}

/** A failed lookup or sum must not end up in a letter. */
export function checkedText(value: unknown): string {
  if (typeof value === "string" || Number.isFinite(value)) return String(value);
  const hint = value instanceof RegExp ? ". Find the exact words first, such as in .paragraphs" : "";
  throw new TypeError(`a text is needed here, not ${value instanceof Object ? value.constructor.name : value}${hint}`);
}

/** An option that is passed over would leave the person with something else than was asked. */
export function checkedOptions<T extends object>(options: T, ...known: (keyof T & string)[]): T {
  const unknown = Object.keys(options).find((name) => !(known as string[]).includes(name));
  if (unknown) throw new TypeError(`there is no option ${unknown} here, only ${known.join(", ")}`);
  return options;
}

/** Answers a name that the object lacks with those that it has, also when it is assigned to. */
export function strict<T extends object>(name: string, object: T): T {
  const refusal = (key: string): TypeError => {
    const names = new Set<string>();
    for (let own = object; own !== Object.prototype; own = Object.getPrototypeOf(own))
      for (const found of Object.getOwnPropertyNames(own)) names.add(found);
    names.delete("constructor");
    return new TypeError(`${name}.${key} doesn't exist here. There is: ${[...names].join(", ")}`);
  };
  const proxy: T = new Proxy(object, {
    get(target, key): unknown {
      if (typeof key === "string" && !(key in target) && !PROBED.has(key)) throw refusal(key);
      const found = Reflect.get(target, key);
      if (typeof found !== "function" || key === "constructor") return found;
      return (...values: unknown[]): unknown => {
        const result = Reflect.apply(found, target, values);
        return result === target ? proxy : result;
      };
    },
    set(target, key, value): boolean {
      if (!(key in target)) throw refusal(String(key));
      if (!Reflect.set(target, key, value)) throw new TypeError(`${name}.${String(key)} can only be read`);
      return true;
    },
  });
  return proxy;
}
