import { useEffect, useState } from "preact/hooks";
import type { Failure } from "../protocol";

/** `null` while it is on its way. */
export type Loaded<T> = { value: T } | { failure: Failure } | null;

export function settled<T>(work: Promise<T>): Promise<Loaded<T>> {
  return work.then(
    (value) => ({ value }),
    (failure: Failure) => ({ failure }),
  );
}

/**
 * Loads again when an input changes. The last answer stays until the new one is there. `load` gives `null` while
 * nothing is wanted.
 */
export function useLoaded<T>(load: () => Promise<T> | null, inputs: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>(null);
  useEffect(() => {
    let isCurrent = true;
    const work = load();
    if (work) void settled(work).then((answer) => isCurrent && setLoaded(answer));
    else setLoaded(null);
    return () => {
      isCurrent = false;
    };
  }, inputs);
  return loaded;
}
