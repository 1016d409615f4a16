import { useState } from "preact/hooks";
import type { Failure } from "../protocol";

interface Work {
  isBusy: boolean;
  failure: Failure | null;
  /** Resolves to whether it succeeded. */
  run: (work: Promise<unknown>) => Promise<boolean>;
}

/** For a request whose progress and failure are shown beside its button. */
export function useWork(): Work {
  const [state, setState] = useState<Omit<Work, "run">>({ isBusy: false, failure: null });
  const run = async (work: Promise<unknown>): Promise<boolean> => {
    setState({ isBusy: true, failure: null });
    const failure = await work.then(
      () => null,
      (cause: Failure) => cause,
    );
    setState({ isBusy: false, failure });
    return failure === null;
  };
  return { ...state, run };
}
