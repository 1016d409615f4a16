import { useEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "../protocol";

const BLOCK = 64;

interface Blocks<Item> {
  at: (position: number) => Item | undefined;
  failure: Failure | null;
}

/**
 * Holds only the items around the `wanted` positions of a long list. After a change of `version`, the old ones stay
 * until the new ones are there.
 */
export function useBlocks<Item>(
  load: (first: number, count: number) => Promise<Item[]>,
  wanted: number[],
  version: unknown,
): Blocks<Item> {
  const held = useRef(new Map<number, { version: unknown; items: Item[] }>()).current;
  const isLoading = useRef(false);
  const [, setLoads] = useState(0);
  const [failed, setFailed] = useState<{ version: unknown; failure: Failure } | null>(null);
  const failure = failed && failed.version === version ? failed.failure : null;
  const blocks = new Set(wanted.map((position) => Math.floor(position / BLOCK)));

  // One at a time, so that what was only scrolled past is never asked for.
  useEffect(() => {
    for (const block of held.keys()) if (![-1, 0, 1].some((step) => blocks.has(block + step))) held.delete(block);
    const next = [...blocks].find((block) => held.get(block)?.version !== version);
    if (next === undefined || isLoading.current || failure) return;
    isLoading.current = true;
    void load(next * BLOCK, BLOCK)
      .then(
        (items) => held.set(next, { version, items }),
        (failure: Failure) => setFailed({ version, failure }),
      )
      .finally(() => {
        isLoading.current = false;
        setLoads((count) => count + 1);
      });
  });
  return { at: (position) => held.get(Math.floor(position / BLOCK))?.items[position % BLOCK], failure };
}
