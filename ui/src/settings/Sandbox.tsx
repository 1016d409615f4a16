import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import type { Remedy } from "../parts/remedies";
import { Details, Remedies, Trouble } from "../parts/Trouble";
import type { AppState, SandboxChoice, SandboxKind } from "../protocol";
import { request } from "../shell";
import { overlay, show } from "../store/app";
import { useWork } from "../store/useWork";
import { t } from "../words";

const choose = (choice: SandboxChoice): Promise<unknown> => request({ type: "set_sandbox", choice });

export function SandboxSettings({ state }: { state: AppState }): JSX.Element {
  const { chosen, can_reduce, is_fixed, usual_image } = state.sandbox_options;
  const [image, setImage] = useState(chosen.type === "container" ? chosen.image : usual_image);
  const { failure, run } = useWork();
  const kinds: SandboxKind[] = can_reduce ? ["native", "container", "reduced"] : ["native", "container"];
  const pick = (type: SandboxKind): void =>
    void run(choose(type === "container" ? { type, image: image.trim() || usual_image } : { type }));
  const submit = (event: Event): void => {
    event.preventDefault();
    pick("container");
  };
  return (
    <section class="stack sandbox">
      <h3>{t.sandbox.title}</h3>
      <fieldset class="choices" aria-label={t.sandbox.title} disabled={is_fixed}>
        {kinds.map((kind) => (
          <label key={kind}>
            <input type="radio" name="sandbox" checked={chosen.type === kind} onChange={() => pick(kind)} />
            <span class="row-text">
              <strong>{t.sandbox.name[kind]}</strong>
              <small>{t.sandbox.about[kind]}</small>
            </span>
          </label>
        ))}
      </fieldset>
      {is_fixed && <p class="hint">{t.sandbox.fixed}</p>}
      {chosen.type === "container" && !is_fixed && (
        <form class="row field-row" onSubmit={submit}>
          <label>
            {t.sandbox.image}
            <input
              name="image"
              value={image}
              spellcheck={false}
              onInput={(event) => setImage(event.currentTarget.value)}
            />
          </label>
          <button type="submit">{t.connect.use}</button>
        </form>
      )}
      {failure && <Trouble failure={failure} />}
      {state.sandbox.type === "checking" && <Pending loaded={null} text={t.sandbox.checking} />}
      <SandboxNotice state={state} />
    </section>
  );
}

/** Says that there is no sandbox, and offers each way to one. */
export function SandboxNotice({ state: { sandbox, sandbox_options } }: { state: AppState }): JSX.Element | null {
  const { isBusy, failure, run } = useWork();
  const [isAllowed, setAllowed] = useState(false);
  if (sandbox.type !== "unavailable") return null;

  const { chosen, engine, is_fixed, usual_image } = sandbox_options;
  const ways: (Remedy | false)[] = [
    sandbox.cause === "app_armor" && {
      label: t.sandbox.allow,
      act: () => void run(request({ type: "allow_sandbox" })).then(setAllowed),
    },
    sandbox.cause === "no_image" && { label: t.sandbox.download, act: () => run(request({ type: "download_image" })) },
    engine !== null &&
      chosen.type !== "container" &&
      !is_fixed && {
        label: t.sandbox.useEngine(engine),
        act: () => run(choose({ type: "container", image: usual_image })),
      },
    chosen.type === "container" && { label: t.sandbox.again, act: () => run(choose(chosen)) },
    overlay.value === null && { label: t.sandbox.others, act: () => show({ type: "settings", part: "commands" }) },
  ];
  return (
    <div class="card caution slim">
      <p>
        <strong>{t.sandbox.unsandboxed}.</strong> {isAllowed ? t.sandbox.allowed : t.sandbox.cause[sandbox.cause]}{" "}
        {t.sandbox.askEach}
      </p>
      {failure ? <Trouble failure={failure} /> : <Details text={sandbox.details} />}
      {isBusy && <Pending loaded={null} text={t.sandbox.busy} />}
      {!isBusy && !isAllowed && <Remedies remedies={ways.filter((way) => way !== false)} />}
    </div>
  );
}
