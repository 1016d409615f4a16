import type { JSX } from "preact";
import type { Failure } from "../protocol";
import { t } from "../words";
import type { Remedy } from "./remedies";

/** A failure's cause, its next steps, and the raw error folded away. */
export function Trouble({ failure, remedies = [] }: { failure: Failure; remedies?: Remedy[] }): JSX.Element {
  return (
    <div class="trouble" role="alert">
      <p>{t.problem(failure.problem)}</p>
      <Details text={failure.details} />
      <Remedies remedies={remedies} />
    </div>
  );
}

export function Remedies({ remedies }: { remedies: Remedy[] }): JSX.Element | null {
  if (remedies.length === 0) return null;
  return (
    <div class="buttons">
      {remedies.map(({ label, act }, index) => (
        <button type="button" key={label} class={index === 0 ? "primary" : ""} onClick={act}>
          {label}
        </button>
      ))}
    </div>
  );
}

export function Details({ text }: { text: string | null }): JSX.Element | null {
  if (!text) return null;
  return (
    <details class="folded">
      <summary>{t.details}</summary>
      <pre class="code wrapped" tabIndex={0}>
        {text}
      </pre>
    </details>
  );
}
