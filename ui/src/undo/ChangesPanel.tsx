import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { Pending } from "../parts/Pending";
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
  const latest = (isRunning.value ? undefined : tasks.findLast(({ changes }) => changes > 0)) ?? tasks.at(-1);
  const index = tasks.findIndex(({ id }) => id === (reviewed.value?.task ?? latest?.id));
  const task = tasks[index];
  if (!task) return <p class="hint">{t.undo.none}</p>;
  const step = (by: number, icon: "back" | "right", name: string): JSX.Element => {
    const other = tasks[index + by];
    return (
      <button type="button" class="bare" aria-label={name} disabled={!other} onClick={() => other && review(other.id)}>
        <Icon name={icon} />
      </button>
    );
  };
  return (
    <div class="changes">
      {tasks.length > 1 && (
        <div class="task-stepper">
          {step(-1, "back", t.undo.earlierTask)}
          <small>{t.undo.taskNumber(index + 1, tasks.length)}</small>
          {step(1, "right", t.undo.laterTask)}
        </div>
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
            <ChangeRow
              change={change}
              isOpen={isOpen}
              onClick={() => review(task, isOpen ? -1 : change.id)}
            />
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
