import type { JSX } from "preact";
import type { Failure } from "../protocol";
import { t } from "../words";
import { Spinner } from "./Icon";
import { Trouble } from "./Trouble";

/** Stands in for something that hasn't loaded. */
export function Pending({ loaded, text }: { loaded: { failure: Failure } | null; text?: string }): JSX.Element {
  if (loaded) return <Trouble failure={loaded.failure} />;
  return (
    <p class="status">
      <Spinner />
      {text ?? t.loading}
    </p>
  );
}
