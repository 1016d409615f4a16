import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Stepper } from "../parts/Stepper";
import { useChanges } from "../store/changes";
import { current, isRunning } from "../store/conversations";
import { review, reviewed } from "../store/panel";
import { t } from "../words";
import { ChangeRow, RestoreButton } from "./ChangeRow";
import { Difference } from "./Difference";
import { headline } from "./Receipt";

const PAGE = 200;

export function ChangesPanel(): JSX.Element {
  const tasks = current.value?.tasks ?? [];
  const latest =
    (isRunning.value ? undefined : tasks.findLast(({ changes, is_uncounted }) => changes > 0 || is_uncounted)) ??
    tasks.at(-1);
  const index = tasks.findIndex(({ id }) => id === (reviewed.value?.task ?? latest?.id));
  const task = tasks[index];
  if (!task) return <p class="hint">{t.undo.none}</p>;
  const goTo = (other?: { id: string }): (() => void) | undefined => other && (() => review(other.id));
  return (
    <div class="changes">
      {tasks.length > 1 && (
        <Stepper
          text={t.undo.taskNumber(index + 1, tasks.length)}
          back={{ name: t.undo.earlierTask, act: goTo(tasks[index - 1]) }}
          on={{ name: t.undo.laterTask, act: goTo(tasks[index + 1]) }}
        />
      )}
      <TaskChanges key={task.id} task={task.id} />
    </div>
  );
}

function TaskChanges({ task }: { task: string }): JSX.Element {
  const [most, setMost] = useState(PAGE);
  const loaded = useChanges(task, most);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const { list, total, expired } = loaded.value;
  if (total === 0) return <p class="hint">{t.undo.nothingChanged}</p>;
  const open = reviewed.value?.change ?? list[0]?.id;
  return (
    <>
      <h3>{headline(loaded.value)}</h3>
      {expired && <p class="hint">{t.undo.expired}</p>}
      {list.map((change) => {
        const isOpen = change.id === open && !expired;
        return (
          <div key={change.id}>
            <ChangeRow change={change} isOpen={isOpen} onClick={() => review(task, isOpen ? -1 : change.id)} />
            {isOpen && (
              <div class="change-details">
                <Difference task={task} change={change} />
                {change.restorable && (
                  <RestoreButton task={task} direction={change.undone ? "redo" : "undo"} only={change.id} />
                )}
              </div>
            )}
          </div>
        );
      })}
      {total > list.length && (
        <button type="button" class="small" onClick={() => setMost(most + PAGE)}>
          {t.undo.showMore(total - list.length)}
        </button>
      )}
    </>
  );
}
