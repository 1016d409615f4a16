import type { JSX } from "preact";
import { Trouble } from "../parts/Trouble";
import type { Changes } from "../protocol";
import { useChanges } from "../store/changes";
import { review } from "../store/panel";
import { t } from "../words";
import { ChangeRow, RestoreButton } from "./ChangeRow";

const MOST_ROWS = 5;

interface Props {
  task: string;
  /** Its cost and time. */
  figures: string;
  /** Shown when the task changed nothing. */
  otherwise: JSX.Element | null;
}

export function Receipt({ task, figures, otherwise }: Props): JSX.Element | null {
  const loaded = useChanges(task, MOST_ROWS);
  if (!loaded) return null;
  if ("failure" in loaded) return <Trouble failure={loaded.failure} />;
  const changes = loaded.value;
  const { total, list, expired } = changes;
  if (total === 0) return otherwise;
  return (
    <div class="card receipt">
      <div class="card-head">
        <h2>{headline(changes)}</h2>
        <small>{figures}</small>
        <button type="button" onClick={() => review(task)}>
          {t.undo.review}
        </button>
        <RestoreButtons task={task} changes={changes} />
      </div>
      <div class="change-rows">
        {list.map((change) => (
          <ChangeRow key={change.id} change={change} reassures={!expired} onClick={() => review(task, change.id)} />
        ))}
        {total > list.length && (
          <button type="button" class="bare change-row" onClick={() => review(task)}>
            <small>{t.undo.more(total - list.length)}</small>
          </button>
        )}
      </div>
      {expired && <p class="hint">{t.undo.expired}</p>}
    </div>
  );
}

export function headline({ total, undone, unrestorable }: Changes): string {
  if (undone === 0) return t.undo.changed(total);
  return undone === total && unrestorable === 0 ? t.undo.undoneAll(undone) : t.undo.undoneSome(undone, total);
}

export function RestoreButtons({ task, changes }: { task: string; changes: Changes }): JSX.Element | null {
  const { total, undone, unrestorable, expired } = changes;
  if (expired) return null;
  return (
    <>
      {undone > 0 && <RestoreButton task={task} direction="redo" />}
      {undone + unrestorable < total && <RestoreButton task={task} direction="undo" />}
    </>
  );
}
