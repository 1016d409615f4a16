import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { type Remedy, remedies } from "../parts/remedies";
import { Remedies, Trouble } from "../parts/Trouble";
import type { Failure, Reached } from "../protocol";
import { costText } from "../spend/figures";
import { app, month, send, show } from "../store/app";
import { askToRestore, storeVersion } from "../store/changes";
import { continueTask, current, stopTask, transcript } from "../store/conversations";
import { loadModels, models } from "../store/models";
import type { Item } from "../store/transcript";
import { Receipt } from "../undo/Receipt";
import { t } from "../words";
import { dollars, duration, money } from "../words/format";
import { DoAgain } from "./Offers";

type End = Extract<Item, { type: "end" }>;

/** Enough for most steps. With less left of the month, Continue would only pause again. */
const ROOM_FOR_A_STEP = dollars(0.1);

const goOn = (): void => continueTask();

/** Only a conversation's last task can go on. */
export function TaskEnd({ end, isLast }: { end: End; isLast: boolean }): JSX.Element {
  const { status, failure, reached, result } = end;
  const task = current.value?.tasks.find(({ id }) => id === end.task);
  const figures =
    task && (task.steps || task.is_routine)
      ? [task.steps ? t.task.steps(task.steps) : t.routines.replayed, costText(task.spend), duration(task.millis)]
      : [];
  const plain = status === "done" && (
    <p class="hint">{[t.status.done, ...figures, t.undo.nothingChanged].join(" · ")}</p>
  );
  // A job can add to the changes after the task has ended.
  const mayHaveChanges =
    task?.changes !== 0 || task.is_uncounted || status !== "done" || result !== null || storeVersion.value > 0;
  const receipt = mayHaveChanges ? (
    <Receipt task={end.task} figures={figures.slice(1).join(" · ")} result={result} otherwise={plain || null} />
  ) : (
    plain || null
  );
  const ceiling = isLast && transcript.value.ceiling;
  const excess = ceiling && task && task.spend.cost > ceiling.cost && (
    <p class="card caution slim">{t.spend.ceiling.passed(money(ceiling.cost))}</p>
  );
  if (status === "done") {
    return (
      <>
        {receipt}
        {excess}
        {isLast && <DoAgain />}
      </>
    );
  }

  const [title, lead] =
    status === "budget" ? [t.spend.pause.title[reached ?? "task_cost"], t.spend.pause.lead] : t.task.ended[status];
  const isPaused = status === "budget" || status === "step_limit" || status === "stuck";
  const canUndo = task !== undefined && (task.changes > 0 || task.is_uncounted) && !task.is_undone;
  const choices: Remedy[] = [
    ...(reached && !hasRoom(reached) ? [] : [{ label: t.task.continue, act: goOn }]),
    ...(reached && !hasRoom(reached) ? [{ label: t.spend.pause.add[reached], act: () => continueTask(true) }] : []),
    ...(reached === "month" && !hasRoom(reached)
      ? [{ label: t.spend.pause.change, act: () => show({ type: "settings" }) }]
      : []),
    ...(isPaused ? [{ label: t.spend.pause.keep, act: stopTask }] : []),
    ...(isPaused && canUndo ? [{ label: t.undo.action.undo, act: () => askToRestore(end.task, "undo") }] : []),
  ];
  return (
    <>
      {receipt}
      {excess}
      <div class={`card ending ${isLast && isPaused ? "caution" : ""} ${isLast && failure ? "danger" : ""}`}>
        <div class="card-head">
          <h2>{title}</h2>
          <small>{figures.join(" · ")}</small>
        </div>
        {lead && <p>{lead}</p>}
        {isLast && reached === "month" && month.value && (
          <p>{t.spend.pause.month(money(month.value.spent), money(month.value.limit))}</p>
        )}
        {failure && (isLast ? <LastFailure failure={failure} /> : <Trouble failure={failure} />)}
        {!failure && isLast && <Remedies remedies={choices} />}
      </div>
    </>
  );
}

/** Whether the ceiling that paused the task has been raised since. */
function hasRoom(reached: Reached): boolean {
  const [now, then] = [current.value?.allowance, transcript.value.ceiling];
  if (!now || !then) return false;
  if (reached === "month") return month.value !== null && month.value.limit - month.value.spent >= ROOM_FOR_A_STEP;
  return reached === "task_cost" ? now.cost > then.cost : now.tokens > then.tokens;
}

/** For a model that is gone, it offers the provider's Balanced one, or else its first. */
function LastFailure({ failure }: { failure: Failure }): JSX.Element {
  const { problem } = failure;
  const chosen = app.value?.model?.model;
  const provider = problem.type === "model_gone" && problem.model === chosen?.id ? chosen.provider : null;
  useEffect(() => void (provider && loadModels(provider)), [provider]);
  const loaded = provider && models.value[provider];
  const others = loaded && "value" in loaded ? loaded.value.filter(({ model }) => model.id !== chosen?.id) : [];
  const other = others.find(({ preset }) => preset === "balanced") ?? others[0];
  const offer = other && {
    label: t.model.switchTo(other.name),
    act: () => void send({ type: "set_model", model: other.model }).then((isSet) => isSet && goOn()),
  };
  return <Trouble failure={failure} remedies={[...(offer ? [offer] : []), ...remedies(problem, goOn)]} />;
}
