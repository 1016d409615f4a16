// What the libraries for new documents and decks have in common.

import type { Buffer } from "buffer";
import { askBytes, contentOf } from "../host";

/** The script's own, which this bundle doesn't carry a second time. */
export const buffers = (): typeof Buffer => (globalThis as unknown as { Buffer: typeof Buffer }).Buffer;

/** Checks and corrects a new package, and gives it in the form that a library's caller asked for. */
export function mended(file: unknown, form: string): unknown {
  const bytes = askBytes({ op: "mend" }, contentOf(file));
  if (form === "arraybuffer") return bytes;
  const buffer = buffers().from(bytes);
  if (form === "base64") return buffer.toString("base64");
  return form === "string" || form === "binarystring" ? buffer.toString("latin1") : buffer;
}
