import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Trouble } from "../parts/Trouble";
import type { Request, Scope } from "../protocol";
import { request } from "../shell";
import { attempt } from "../store/app";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.documents.instructions;

export function Instructions({ scope, onSaved }: { scope: Scope; onSaved?: () => void }): JSX.Element {
  const [saves, setSaves] = useState(0);
  const [[typed, typedAfter], setTyped] = useState<[text: string | null, saves: number]>([null, 0]);
  const loaded = useLoaded(() => request({ type: "read_instructions", scope }), [saves]);
  const { isBusy, failure, run } = useWork();
  // Leaving saves what was typed, as a form without a button would.
  const unsaved = useRef<Request | null>(null);
  useEffect(() => () => void (unsaved.current && attempt(request(unsaved.current))), []);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const seen = loaded.value.text;
  const isChanged = typed !== null && typed !== seen;
  const saving: Request = { type: "save_instructions", scope, text: typed ?? seen, seen };
  unsaved.current = isChanged && !isBusy && saves === typedAfter ? saving : null;
  const save = async (): Promise<void> => {
    if (!(await run(request(saving)))) return;
    unsaved.current = null;
    setSaves(saves + 1);
    onSaved?.();
  };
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
        onInput={(event) => setTyped([event.currentTarget.value, saves])}
      />
      {failure && <Trouble failure={failure} />}
      <div class="row">
        <button type="button" class="primary" disabled={!isChanged || isBusy} onClick={save}>
          {words.save}
        </button>
        <small role="status">{saves > 0 && !isChanged && words.saved}</small>
      </div>
    </section>
  );
}
