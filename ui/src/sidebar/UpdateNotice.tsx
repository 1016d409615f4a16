import type { JSX } from "preact";
import { newVersion, wishForUpdates } from "../store/newVersion";
import { t } from "../words";

const words = t.updates;

/** Asks once whether Kalfa may check, and tells of an update. A check that got no answer is left to Settings. */
export function UpdateNotice(): JSX.Element | null {
  if (!newVersion.value) return null;
  const { consent, state } = newVersion.value;
  if (consent === null && state.type === "unchecked") {
    return (
      <div class="card update-notice">
        <p>{words.question}</p>
        <div class="buttons">
          <button type="button" onClick={() => wishForUpdates("allow")}>
            {words.yes}
          </button>
          <button type="button" onClick={() => wishForUpdates("refuse")}>
            {words.no}
          </button>
        </div>
      </div>
    );
  }
  const isNews = state.type === "failed" ? state.fault !== "no_answer" : "version" in state;
  if (!isNews || state.type === "downloading") return null;
  return (
    <div class="card update-notice">
      <p role="status">{words.state(state)}</p>
      {state.type === "ready" && (
        <button type="button" onClick={() => wishForUpdates("install")}>
          {words.install}
        </button>
      )}
    </div>
  );
}
