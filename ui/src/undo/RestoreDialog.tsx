import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { Pending } from "../parts/Pending";
import { remedies } from "../parts/remedies";
import { Trouble } from "../parts/Trouble";
import type { Failure, Problem, Resolution, Restored, RestoreOrder, RestoreStep } from "../protocol";
import { request } from "../shell";
import { commands } from "../store/commands";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { LANGUAGE } from "../words/format";
import { Path } from "./ChangeRow";
import { Conflicts, MOST_ROWS } from "./Conflicts";

/** Another try would end the same way. */
const LASTING: Problem["type"][] = ["copy_lost", "too_deep", "undo_missing"];

const pathsOf = (steps: RestoreStep[]): Set<string> => new Set(steps.flatMap(({ path, also }) => [path, ...also]));

interface Props {
  order: RestoreOrder;
  onClose: () => void;
}

/** Shows what an undo or redo would do, and does it on a yes. */
export function RestoreDialog({ order, onClose }: Props): JSX.Element {
  const [outcome, setOutcome] = useState<Restored | null>(null);
  return outcome ? (
    <Dialog key="outcome" title={t.undo.dialog.partly} onClose={onClose}>
      {outcome.failure && <Trouble failure={outcome.failure} />}
      <Paths title={t.undo.dialog.failed} paths={outcome.failed} />
      <Paths title={t.undo.dialog.effect.impossible} paths={outcome.skipped} />
      <Paths title={t.undo.dialog.blocked} paths={outcome.conflicts} />
      <div class="buttons end">
        {outcome.failure && LASTING.includes(outcome.failure.problem.type) ? (
          <button type="button" class="primary" onClick={onClose}>
            {t.close}
          </button>
        ) : (
          <button type="button" class="primary" onClick={() => setOutcome(null)}>
            {t.remedy.retry}
          </button>
        )}
      </div>
    </Dialog>
  ) : (
    <Dialog key="plan" title={t.undo.dialog.title[order.direction]} onClose={onClose}>
      <Plan order={order} onClose={onClose} onSurprise={setOutcome} />
    </Dialog>
  );
}

function Plan({ order, onClose, onSurprise }: Props & { onSurprise: (outcome: Restored) => void }): JSX.Element {
  const loaded = useLoaded(() => request({ type: "preview_restore", order }), []);
  const [choices, setChoices] = useState<Record<number, Resolution>>({});
  const [work, setWork] = useState<"idle" | "running" | { failure: Failure }>("idle");
  if (!loaded) return <Pending loaded={loaded} text={t.undo.dialog.checking} />;
  if ("failure" in loaded) return <Trouble failure={loaded.failure} remedies={remedies(loaded.failure.problem)} />;

  const { steps } = loaded.value;
  const conflicts = steps.filter(({ conflict }) => conflict);
  const others = steps.filter(({ conflict }) => !conflict);
  // With nothing else left to undo, going further back is what was asked for.
  const usual = steps.every(({ doubt }) => doubt === "earlier_version") ? "restore" : "keep_mine";
  const choice = (step: RestoreStep): Resolution => choices[step.id] ?? usual;
  const choose = (chosen: RestoreStep[], resolution: Resolution): void =>
    setChoices({ ...choices, ...Object.fromEntries(chosen.map(({ id }) => [id, resolution])) });

  const restore = async (): Promise<void> => {
    setWork("running");
    try {
      const resolutions = conflicts.map((step): [number, Resolution] => [step.id, choice(step)]);
      const { outcome } = await request({ type: "restore", order, resolutions, language: LANGUAGE });
      const stays = (step: RestoreStep): boolean => choice(step) === "keep_mine" || choice(step) === "keep_both";
      const kept = pathsOf(conflicts.filter(stays));
      const blocked = outcome.conflicts.filter((path) => !kept.has(path));
      const foreseen = pathsOf(steps.filter(({ effect }) => effect === "impossible"));
      const skipped = outcome.skipped.filter((path) => !foreseen.has(path));
      if (outcome.failure || blocked.length + skipped.length > 0)
        onSurprise({ ...outcome, conflicts: blocked, skipped });
      else onClose();
    } catch (failure) {
      setWork({ failure: failure as Failure });
    }
  };

  const words = t.undo.dialog;
  return (
    <>
      <p class="hint">{steps.length > 0 ? words.lead[order.direction] : words.nothing}</p>
      {commands.value.jobs.length > 0 && <p class="hint">{t.commands.jobs.stopsFirst}</p>}
      <Conflicts steps={conflicts} choice={choice} onChoose={choose} />
      {others.length > 0 && (
        <div class="step-list steps" tabIndex={0}>
          {others.slice(0, MOST_ROWS).map(({ id, effect, path }) => (
            <div class="step" key={id}>
              <span class={`kind ${effect}`}>{words.effect[effect]}</span>
              <Path path={path} />
            </div>
          ))}
          {others.length > MOST_ROWS && <p class="hint">{t.undo.more(others.length - MOST_ROWS)}</p>}
        </div>
      )}
      {typeof work === "object" && <Trouble failure={work.failure} />}
      <div class="buttons end">
        <button type="button" disabled={work === "running"} onClick={onClose}>
          {t.cancel}
        </button>
        <button type="button" class="primary" disabled={work === "running"} onClick={restore}>
          {work === "running" ? words.working : t.undo.action[order.direction]}
        </button>
      </div>
    </>
  );
}

function Paths({ title, paths }: { title: string; paths: string[] }): JSX.Element | null {
  if (paths.length === 0) return null;
  return (
    <div class="step-list">
      <h3>{title}</h3>
      {paths.slice(0, MOST_ROWS).map((path) => (
        <Path key={path} path={path} />
      ))}
    </div>
  );
}
