import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { remedies } from "../parts/remedies";
import { Trouble } from "../parts/Trouble";
import type { Failure } from "../protocol";
import { request } from "../shell";
import { storeVersion } from "../store/changes";
import { useLoaded } from "../store/loading";
import { t } from "../words";

const words = t.undo.space;

export function UndoSpace(): JSX.Element {
  const loaded = useLoaded(() => request({ type: "undo_space" }), [storeVersion.value]);
  const [stage, setStage] = useState<"idle" | "asking" | "working">("idle");
  const [failure, setFailure] = useState<Failure | null>(null);
  const free = async (tasks_too: boolean): Promise<void> => {
    setStage("working");
    await request({ type: "free_undo_space", tasks_too }).then(() => setFailure(null), setFailure);
    storeVersion.value += 1;
    setStage("idle");
  };
  const space = loaded && "value" in loaded ? loaded.value.space : null;
  const trouble = failure ?? (loaded && "failure" in loaded ? loaded.failure : null);
  return (
    <section class="stack undo-space">
      <h3>{words.title}</h3>
      {space && <progress aria-label={words.title} value={space.used} max={space.quota} />}
      <p class="hint">
        {space && `${words.used(space.used, space.quota)}.`} {words.about}
      </p>
      {trouble && (
        <Trouble
          failure={trouble}
          remedies={trouble.problem.type === "undo_damaged" ? remedies(trouble.problem) : []}
        />
      )}
      {stage === "asking" ? (
        <div class="card caution">
          <p>{words.clearWarning}</p>
          <div class="buttons">
            <button type="button" onClick={() => free(true)}>
              {words.clearConfirm}
            </button>
            <button type="button" onClick={() => setStage("idle")}>
              {t.cancel}
            </button>
          </div>
        </div>
      ) : (
        <div class="buttons">
          <button type="button" title={words.freeAbout} disabled={stage === "working"} onClick={() => free(false)}>
            {words.free}
          </button>
          <button type="button" disabled={stage === "working"} onClick={() => setStage("asking")}>
            {words.clear}
          </button>
        </div>
      )}
    </section>
  );
}
