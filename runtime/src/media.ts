// Archives and pictures.

import { ask, checkedPath } from "./host";
import { withKnownNames } from "./known";

interface Facts {
  width: number;
  height: number;
  taken: string | null;
}

interface Picture extends Facts {
  fit: (longestSide: number) => Picture;
  save: (path?: string, options?: { quality?: number }) => void;
}

/** It holds no pixels, so a script can open thousands. Saving reads the file again. */
function open(from: string): Picture {
  const opened: Picture = withKnownNames("picture", {
    ...ask<Facts>({ op: "open_picture", path: checkedPath(from) }),
    fit(longestSide: number): Picture {
      if (!(longestSide >= 1)) throw new RangeError("fit takes the longest side in pixels, such as fit(1600)");
      const scale = Math.min(1, Math.floor(longestSide) / Math.max(opened.width, opened.height));
      const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
      return Object.assign(opened, { width: scaled(opened.width), height: scaled(opened.height) });
    },
    save(to: string = from, { quality }: { quality?: number } = {}): void {
      ask({ op: "save_picture", from, to: checkedPath(to), width: opened.width, height: opened.height, quality });
    },
  });
  return opened;
}

export const picture = withKnownNames("picture", { open });

export const zip = withKnownNames("zip", {
  pack: (path: string, paths: string | string[]): string[] =>
    ask({ op: "pack", path: checkedPath(path), paths: [paths].flat().map(checkedPath) }),
  unpack: (path: string, folder = "."): string[] =>
    ask({ op: "unpack", path: checkedPath(path), folder: checkedPath(folder) }),
  list: (path: string): unknown[] => ask({ op: "list_archive", path: checkedPath(path) }),
});
