import type { JSX } from "preact";
import { t } from "../words";

export function Steps({ current }: { current: number }): JSX.Element {
  return (
    <ol class="first-steps" aria-label={t.start.progress}>
      {t.start.steps.map((step, index) => (
        <li key={step} aria-current={index === current ? "step" : undefined}>
          {step}
        </li>
      ))}
    </ol>
  );
}
