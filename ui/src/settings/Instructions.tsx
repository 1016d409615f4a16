import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Trouble } from "../parts/Trouble";
import type { Scope } from "../protocol";
import { request } from "../shell";
import { attempt } from "../store/app";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.documents.instructions;

/** What is typed is also saved when the field is left, or goes away. */
export function Instructions({ scope, onSaved }: { scope: Scope; onSaved?: () => void }): JSX.Element {
  const [typed, setTyped] = useState<string | null>(null);
  const [saved, setSaved] = useState<string | null>(null);
  const loaded = useLoaded(() => request({ type: "read_instructions", scope }), []);
  const { failure, run } = useWork();
  const seen = saved ?? (loaded && "value" in loaded ? loaded.value.text : "");
  const isChanged = typed !== null && typed !== seen;

  const last = useRef<{ text: string | null; saving: Promise<boolean> }>({ text: null, saving: Promise.resolve(true) });
  const save = (watch: (work: Promise<unknown>) => Promise<boolean>): Promise<boolean> => {
    if (!isChanged || typed === last.current.text) return last.current.saving;
    const saving = watch(request({ type: "save_instructions", scope, text: typed, seen }).then(() => setSaved(typed)));
    last.current = { text: typed, saving };
    // After a failure, the same text may be tried again.
    void saving.then((isSaved) => isSaved || Object.assign(last.current, { text: null }));
    return saving;
  };
  const latestSave = useRef(save);
  latestSave.current = save;
  useEffect(() => () => void latestSave.current(attempt), []);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  return (
    <section class="stack">
      {scope === "all_folders" && <h3>{words[scope]}</h3>}
      <p class="hint">{words.about[scope]}</p>
      <textarea
        name="instructions"
        class="field"
        dir="auto"
        rows={scope === "all_folders" ? 3 : 10}
        aria-label={words[scope]}
        placeholder={words.example}
        value={typed ?? seen}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onBlur={() => save(run)}
      />
      {failure && <Trouble failure={failure} />}
      <div class="row">
        <button
          type="button"
          class="primary"
          disabled={typed === null}
          onClick={async () => (await save(run)) && onSaved?.()}
        >
          {words.save}
        </button>
        <small role="status">{saved !== null && !isChanged && words.saved}</small>
      </div>
    </section>
  );
}
