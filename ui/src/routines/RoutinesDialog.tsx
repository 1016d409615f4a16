import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { Icon, Spinner } from "../parts/Icon";
import { Trouble } from "../parts/Trouble";
import type { AppState, RoutineRun, RoutineView } from "../protocol";
import { background, request } from "../shell";
import { app, show } from "../store/app";
import { lastSeen } from "../store/attention";
import { select } from "../store/conversations";
import { useLoaded } from "../store/loading";
import { hasFailed, whenOpen } from "../store/routines";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { money } from "../words/format";
import { moment, rhythmText } from "./describe";

const words = t.routines;

export function RoutinesDialog({ state, onClose }: { state: AppState; onClose: () => void }): JSX.Element {
  // A removed routine keeps its row, from which it can be brought back.
  const known = useRef(new Map<string, RoutineView>()).current;
  for (const routine of state.routines) known.set(routine.id, routine);
  return (
    <Dialog title={words.title} look="wide" onClose={onClose}>
      {known.size === 0 ? (
        <p>{words.none}</p>
      ) : (
        <>
          <div class="rows">
            {[...known.values()].map((routine) => (
              <Routine key={routine.id} routine={routine} isRemoved={!state.routines.includes(routine)} />
            ))}
          </div>
          <WhileAway />
        </>
      )}
    </Dialog>
  );
}

function Routine({ routine, isRemoved }: { routine: RoutineView; isRemoved: boolean }): JSX.Element {
  const { id, plan, folder, next, is_paused: isPaused, runs, cost } = routine;
  const { failure, run } = useWork();
  const [last, ...earlier] = runs;
  const trouble = failure ?? routine.trouble ?? last?.failure;
  const open = async (conversation: string): Promise<void> => {
    if (app.value?.folder?.path !== folder && !(await run(request({ type: "open_routine_folder", id })))) return;
    await whenOpen(routine.id);
    select(conversation);
    show(null);
  };
  const button = (label: string, act: () => void, disabled = false): JSX.Element => (
    <button type="button" class="small" disabled={disabled || isRemoved} onClick={act}>
      {label}
    </button>
  );
  const pausedBy = runs.slice(0, 3).filter(hasFailed).length === 3 ? words.pausedByFailures : words.paused;
  return (
    <section class="stack routine" aria-label={plan.name}>
      <div class="row-text">
        <strong>
          <bdi>{isRemoved ? t.tools.removed(plan.name) : plan.name}</bdi>
        </strong>
        <small title={folder}>
          <bdi>{folder.split(/[/\\]/).at(-1)}</bdi> · {rhythmText(plan)} · {plan.script ? words.replay : words.byModel}{" "}
          · {words.soFar(money(cost))}
        </small>
        {(isPaused || next) && (
          <small class={isPaused ? "attention" : ""}>{isPaused || !next ? pausedBy : words.next(moment(next))}</small>
        )}
      </div>
      {last && <RunLine run={last} onOpen={open} />}
      {earlier.length > 0 && (
        <details class="folded">
          <summary>{words.earlier(earlier.length)}</summary>
          {earlier.map((run) => (
            <RunLine key={run.at} run={run} onOpen={open} />
          ))}
        </details>
      )}
      {trouble && (
        <div class="card danger slim">
          <Trouble failure={trouble} />
        </div>
      )}
      <div class="buttons">
        {button(words.runNow, () => run(request({ type: "run_routine", id })), last?.status === null)}
        {(plan.cron || plan.when_new || isPaused) &&
          button(isPaused ? words.resume : words.pause, () =>
            run(request({ type: "pause_routine", id, is_paused: !isPaused })),
          )}
        {button(t.tools.edit, () => show({ type: "routine", draft: { id, plan, trial: null, canPrepare: false } }))}
        {button(t.tools.remove, () => run(request({ type: "remove_routine", id })))}
        {isRemoved && (
          <button type="button" class="link" onClick={() => run(request({ type: "restore_routine", id }))}>
            {t.undo.action.undo}
          </button>
        )}
      </div>
    </section>
  );
}

function RunLine({ run, onOpen }: { run: RoutineRun; onOpen: (conversation: string) => void }): JSX.Element {
  const { at, conversation, status, cost, needed_model: neededModel } = run;
  const isWaiting = status === null && lastSeen.value[conversation ?? ""]?.activity.type === "waiting";
  const state = status ? t.status[status] : isWaiting ? t.conversations.waiting : t.task.working;
  const facts = [moment(at), state, ...(neededModel ? [words.steppedIn] : []), ...(status ? [money(cost)] : [])];
  const needsLook = hasFailed(run) || neededModel || isWaiting;
  return (
    <button
      type="button"
      class={`bare call-line ${needsLook ? "attention" : ""}`}
      disabled={!conversation}
      onClick={() => conversation && onOpen(conversation)}
    >
      {status === null && !isWaiting ? (
        <Spinner />
      ) : (
        <Icon name={needsLook ? "warning" : status === "done" ? "check" : "minus"} />
      )}
      <span>{facts.join(" · ")}</span>
      {conversation && <Icon name="right" />}
    </button>
  );
}

function WhileAway(): JSX.Element {
  const [wanted, want] = useState<boolean | null>(null);
  const loaded = useLoaded(() => background(wanted), [wanted]);
  const facts = loaded && "value" in loaded ? loaded.value : null;
  return (
    <>
      <p class="hint">
        {facts && (facts.has_tray ? words.inTray : words.noTray)} {words.whileOff}
      </p>
      <div class="choices">
        <label>
          <input
            type="checkbox"
            checked={facts?.starts_at_login ?? false}
            onChange={(event) => want(event.currentTarget.checked)}
          />
          {words.atLogin}
        </label>
      </div>
      {loaded && "failure" in loaded && <Trouble failure={loaded.failure} />}
    </>
  );
}
