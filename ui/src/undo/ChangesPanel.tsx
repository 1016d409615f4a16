import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Stepper } from "../parts/Stepper";
import { useChanges } from "../store/changes";
import { current, isRunning } from "../store/conversations";
import { review, reviewed } from "../store/panel";
import { stage } from "../store/stage";
import { t } from "../words";
import { ChangeRow, MovesRows } from "./ChangeRow";
import { headline, movesIn } from "./headline";

const PAGE = 200;

export function ChangesPanel(): JSX.Element {
  const tasks = current.value?.tasks ?? [];
  const latest =
    (isRunning.value ? undefined : tasks.findLast(({ changes, is_uncounted }) => changes > 0 || is_uncounted)) ??
    tasks.at(-1);
  const index = tasks.findIndex(({ id }) => id === (reviewed.value ?? latest?.id));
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
  const loaded = useChanges(task, most, { type: "unmoved" });
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const { list, total, expired } = loaded.value;
  if (total === 0) return <p class="hint">{t.undo.nothingChanged}</p>;
  const left = total - movesIn(loaded.value) - list.length;
  return (
    <>
      <h3>{headline(loaded.value)}</h3>
      {expired && <p class="hint">{t.undo.expired}</p>}
      <MovesRows task={task} changes={loaded.value} onClick={() => stage({ type: "moves", task })} />
      {list.map((change) => (
        <ChangeRow key={change.id} change={change} onClick={() => stage({ type: "change", task, change })} />
      ))}
      {left > 0 && (
        <button type="button" class="small" onClick={() => setMost(most + PAGE)}>
          {t.undo.showMore(left)}
        </button>
      )}
    </>
  );
}
