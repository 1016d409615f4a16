// The larger parts of the library, each read when it is first used so that a small script starts at once.

import { askText } from "./host";

interface Bundles {
  buffer: typeof import("./bundles/buffer");
  clone: typeof import("./bundles/clone");
  docx: typeof import("./bundles/docx");
  inspect: typeof import("./bundles/inspect");
  intl: typeof import("./bundles/intl");
  office: typeof import("./bundles/office");
  path: typeof import("./bundles/path");
  pdf: typeof import("./bundles/pdf");
  pptx: typeof import("./bundles/pptx");
}

const loaded: Partial<Bundles> = {};

export function bundle<Name extends keyof Bundles>(name: Name): Bundles[Name] {
  loaded[name] ??= new Function(`${askText({ op: "bundle", name })};return kalfa`)();
  return loaded[name] as Bundles[Name];
}

/** A script may assign to it, or declare its own of that name. */
export function defineLazily(name: string, make: () => unknown): void {
  const set = (value: unknown): unknown => {
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
    return value;
  };
  const get = (): unknown => {
    // A stand-in looks for the real one while it loads.
    set(undefined);
    return set(make());
  };
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}
