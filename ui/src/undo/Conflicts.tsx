// The steps of an undo or redo that wait for the person's choice, grouped by the reason for asking.

import type { JSX } from "preact";
import type { Doubt, Resolution, RestoreStep } from "../protocol";
import { t } from "../words";
import { Path } from "./ChangeRow";

export const MOST_ROWS = 300;

type Reason = Doubt | "changed_since" | "edited_new" | "only_for_good";

const OFFERED: Record<Reason, Resolution[]> = {
  only_for_good: ["keep_mine", "remove_for_good"],
  no_copy: ["keep_mine", "keep_both"],
  may_be_yours: ["keep_mine", "restore"],
  earlier_version: ["keep_mine", "restore", "keep_both"],
  edited_new: ["keep_mine", "restore"],
  changed_since: ["keep_mine", "restore", "keep_both"],
};

const reasonFor = ({ effect, doubt }: RestoreStep): Reason =>
  effect === "remove_for_good" ? "only_for_good" : (doubt ?? (effect === "remove" ? "edited_new" : "changed_since"));

interface Props {
  steps: RestoreStep[];
  choice: (step: RestoreStep) => Resolution;
  onChoose: (steps: RestoreStep[], resolution: Resolution) => void;
}

export function Conflicts({ steps, ...choosing }: Props): JSX.Element {
  return (
    <>
      {(Object.keys(OFFERED) as Reason[]).map((reason) => (
        <Group key={reason} reason={reason} steps={steps.filter((step) => reasonFor(step) === reason)} {...choosing} />
      ))}
    </>
  );
}

function Group({ reason, steps, choice, onChoose }: Props & { reason: Reason }): JSX.Element | null {
  if (steps.length === 0) return null;
  const words = t.undo.dialog;
  const { title, lead, labels } = words.reason[reason];
  const label = (resolution: Resolution, chosen: RestoreStep[]): string =>
    reason === "may_be_yours" && resolution === "restore" && chosen.every(({ effect }) => effect === "remove")
      ? words.effect.remove
      : (labels[resolution] ?? words.resolution[resolution]);
  const row = (name: string, chosen: RestoreStep[], key?: number): JSX.Element => (
    <div class="step" key={key}>
      <Path path={name} />
      <fieldset class="segments small" aria-label={name}>
        {OFFERED[reason].map((resolution) => (
          <button
            type="button"
            key={resolution}
            aria-pressed={chosen.every((step) => choice(step) === resolution)}
            onClick={() => onChoose(chosen, resolution)}
          >
            {label(resolution, chosen)}
          </button>
        ))}
      </fieldset>
    </div>
  );
  return (
    <div class="card caution conflicts">
      <h3>{title(steps.length)}</h3>
      {lead && <p class="hint">{lead}</p>}
      <div class="step-list">
        {steps.length > 1 && row(words.all, steps)}
        {steps.slice(0, MOST_ROWS).map((step) => row(step.path, [step], step.id))}
        {steps.length > MOST_ROWS && <p class="hint">{t.undo.more(steps.length - MOST_ROWS)}</p>}
      </div>
      {steps.some((step) => choice(step) === "keep_both") && <p class="hint">{words.bothNote}</p>}
    </div>
  );
}
