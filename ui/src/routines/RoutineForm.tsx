import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { Trouble } from "../parts/Trouble";
import type { AppState, Mode } from "../protocol";
import { request } from "../shell";
import { allowanceIn } from "../store/allowance";
import { show } from "../store/app";
import { isRunning, startTask, transcript } from "../store/conversations";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { dollars, money } from "../words/format";
import { rhythmText } from "./describe";
import { preparedSince, type RoutineDraft } from "./drafts";
import { ReplayChoice } from "./ReplayChoice";
import { scheduleOf, triggersOf } from "./schedule";
import { Choice, WhenFields } from "./WhenFields";

const words = t.routines;
const MODES: Mode[] = ["auto", "ask", "read-only"];
const COSTS = [0.25, 0.5, 1, 2, 5, 10].map(dollars);

export function RoutineForm({
  state,
  draft,
  onClose,
}: {
  state: AppState;
  draft: RoutineDraft;
  onClose: () => void;
}): JSX.Element {
  const saved = state.routines.find(({ id }) => id === draft.id);
  const [name, setName] = useState(draft.plan.name);
  const [typedTask, setTask] = useState<string | null>(null);
  const [schedule, setSchedule] = useState(() => scheduleOf(draft.plan));
  const [{ mode, cost }, setTerms] = useState(
    saved ? { mode: saved.terms.mode, cost: saved.terms.ceiling.cost } : allowanceIn(state),
  );
  const [takesModel, setTakesModel] = useState(false);
  const [replays, setReplays] = useState(draft.canPrepare || draft.plan.script !== null);
  // The conversation's last entry when its model was asked for a script.
  const [askedAt, setAskedAt] = useState<number | null>(null);
  const { isBusy, failure, run } = useWork();

  const prepared = askedAt === null ? null : preparedSince(askedAt);
  const script = draft.canPrepare ? (prepared?.plan.script ?? null) : draft.plan.script;
  const task = typedTask ?? (saved ? draft.plan.task : (prepared?.plan ?? draft.plan).task);
  const triggers = triggersOf(schedule);
  const isPreparing = askedAt !== null && (isRunning.value || transcript.value.seq === askedAt);
  const mustPrepare = replays && script === null;
  const other = state.model && saved && state.model.model.id !== saved.terms.model.id ? state.model : null;

  const prepare = async (): Promise<void> => {
    setAskedAt(transcript.value.seq);
    const asked = saved ? words.askForRepair : words.askForScript(name, rhythmText(triggers), triggers.when_new);
    if (!(await startTask(asked, []))) onClose();
  };
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (mustPrepare) return prepare();
    const plan = { name, task, ...triggers, script: replays ? script : null };
    const model = takesModel && other ? other.model : null;
    if (await run(request({ type: "save_routine", id: draft.id, plan, mode, cost, model }))) show({ type: "routines" });
  };
  useEffect(() => {
    if (askedAt !== null) document.querySelector(".routine-form .buttons")?.scrollIntoView({ block: "nearest" });
  }, [askedAt, isPreparing]);

  return (
    <Dialog title={saved ? words.editTitle : words.newTitle} look="wide" onClose={onClose}>
      <form class="stack routine-form" onSubmit={submit}>
        <label>
          {words.name}
          <input
            name="name"
            dir="auto"
            required
            maxLength={60}
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        <label>
          {words.task}
          <textarea
            name="task"
            class="field"
            dir="auto"
            rows={2}
            required
            value={task}
            onInput={(event) => setTask(event.currentTarget.value)}
          />
        </label>
        {replays && script !== null && typedTask !== null && <p class="hint">{words.scriptStays}</p>}
        <WhenFields
          schedule={schedule}
          folder={saved?.folder ?? state.folder?.path ?? ""}
          onChange={(change) => setSchedule({ ...schedule, ...change })}
        />
        {triggers.when_new !== null && <p class="hint">{words.onlyLaterFiles}</p>}
        <div class="row field-row">
          <Choice
            name={t.mode.menu}
            value={mode}
            options={MODES.map((own) => [own, t.mode.name[own]])}
            onChange={(mode) => setTerms({ mode: mode as Mode, cost })}
          />
          <Choice
            name={words.ceiling}
            value={String(cost)}
            options={[...new Set([...COSTS, cost])].map((amount) => [String(amount), money(amount)])}
            onChange={(cost) => setTerms({ mode, cost: Number(cost) })}
          />
        </div>
        {other && (
          <div class="choices">
            <label>
              <input type="checkbox" checked={takesModel} onChange={() => setTakesModel(!takesModel)} />
              {words.otherModel(other.name, saved?.terms.model.id ?? "")}
            </label>
          </div>
        )}
        {(draft.canPrepare || script !== null) && (
          <ReplayChoice
            replays={replays}
            script={script}
            trial={prepared?.trial ?? draft.trial}
            awaitsFiles={triggers.when_new !== null}
            progress={isPreparing ? "preparing" : askedAt !== null && !prepared ? "failed" : null}
            onChoose={setReplays}
          />
        )}
        {failure && (
          <div class="card danger slim">
            <Trouble failure={failure} />
          </div>
        )}
        <div class="buttons end">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" class="primary" disabled={isBusy || (replays && isPreparing)}>
            {mustPrepare ? words.prepare : words.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
