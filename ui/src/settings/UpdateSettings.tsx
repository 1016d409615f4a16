import type { JSX } from "preact";
import { newVersion, wishForUpdates } from "../store/newVersion";
import { t } from "../words";

const words = t.updates;

export function UpdateSettings(): JSX.Element | null {
  if (!newVersion.value) return null;
  const { consent, state } = newVersion.value;
  const canCheck = ["unchecked", "current", "failed"].includes(state.type);
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      {state.type !== "unavailable" && (
        <>
          <div class="choices">
            <label>
              <input
                type="checkbox"
                checked={consent === true}
                onChange={(event) => wishForUpdates(event.currentTarget.checked ? "allow" : "refuse")}
              />
              {words.daily}
            </label>
          </div>
          <div class="buttons">
            <button type="button" disabled={!canCheck} onClick={() => wishForUpdates("check")}>
              {words.check}
            </button>
            {state.type === "ready" && (
              <button type="button" class="primary" onClick={() => wishForUpdates("install")}>
                {words.install}
              </button>
            )}
          </div>
        </>
      )}
      <p role="status">{words.state(state)}</p>
    </section>
  );
}
