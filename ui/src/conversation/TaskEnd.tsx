import type { JSX } from "preact";
import { remedies } from "../parts/remedies";
import { Remedies, Trouble } from "../parts/Trouble";
import { continueTask, current } from "../store/conversations";
import type { Item } from "../store/transcript";
import { Receipt } from "../undo/Receipt";
import { t } from "../words";
import { cost, duration } from "../words/format";

/** Only a conversation's last task can go on. */
export function TaskEnd({ end, isLast }: { end: Extract<Item, { type: "end" }>; isLast: boolean }): JSX.Element | null {
  const { status, failure } = end;
  const task = current.value?.tasks.find(({ id }) => id === end.task);
  const figures = task?.steps
    ? [t.task.steps(task.steps), cost(task.spend) ?? t.spend.unknown, duration(task.millis)]
    : [];
  const plain = <p class="hint">{[t.status.done, ...figures, t.undo.nothingChanged].join(" · ")}</p>;
  // Only a task that ended by itself is sure to have counted its changes.
  const mayHaveChanges = task?.changes !== 0 || status === "interrupted" || status === "failed";
  const otherwise = status === "done" ? plain : null;
  const receipt = mayHaveChanges ? (
    <Receipt task={end.task} figures={figures.slice(1).join(" · ")} otherwise={otherwise} />
  ) : (
    otherwise
  );
  if (status === "done") return receipt;

  const [title, lead] = t.task.ended[status];
  const tone = { failed: "danger", step_limit: "caution", stuck: "caution", stopped: "", interrupted: "" }[status];
  return (
    <>
      {receipt}
      <div class={`card ending ${isLast ? tone : ""}`}>
        <div class="card-head">
          <h2>{title}</h2>
          <small>{figures.join(" · ")}</small>
        </div>
        {lead && <p>{lead}</p>}
        {failure && <Trouble failure={failure} remedies={isLast ? remedies(failure.problem, continueTask) : []} />}
        {!failure && isLast && <Remedies remedies={[{ label: t.task.continue, act: continueTask }]} />}
      </div>
    </>
  );
}
