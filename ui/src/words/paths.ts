import { LOCALE } from "./format";

export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

let collator: Intl.Collator | undefined;

/** 2 comes before 10. */
export function byName(one: string, other: string): number {
  collator ??= new Intl.Collator(LOCALE, { numeric: true });
  return collator.compare(one, other);
}

/** For a path that starts with `skill:`. A skill's main file goes without saying. */
export const skillOf = (path: string): string => path.replace(/^skill:|\/SKILL\.md$/g, "");
