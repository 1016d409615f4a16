import type { JSX } from "preact";
import { Excerpt } from "../conversation/CallFacts";
import { ProposedChanges } from "../conversation/ProposedChanges";
import { Spinner } from "../parts/Icon";
import type { Proposal } from "../protocol";
import { current } from "../store/conversations";
import { t } from "../words";
import { revealed } from "../words/format";
import { kindsIn } from "../words/proposals";

const words = t.routines;

interface Props {
  replays: boolean;
  script: string | null;
  trial: Proposal | null;
  awaitsFiles: boolean;
  progress: "preparing" | "failed" | null;
  onChoose: (replays: boolean) => void;
}

export function ReplayChoice({ replays, script, trial, awaitsFiles, progress, onChoose }: Props): JSX.Element {
  const option = (own: boolean, [title, about]: readonly string[]): JSX.Element => (
    <label>
      <input type="radio" name="how" checked={replays === own} onChange={() => onChoose(own)} />
      <span class="row-text">
        <strong>{title}</strong>
        <small>{about}</small>
      </span>
    </label>
  );
  return (
    <>
      <fieldset class="choices" aria-label={words.how}>
        {option(true, [words.replay, script === null ? words.replayToPrepare : words.replayAbout])}
        {option(false, [words.byModel, words.byModelAbout])}
      </fieldset>
      {replays && progress === "preparing" && (
        <p class="status" role="status">
          <Spinner />
          {current.value?.activity.type === "waiting" ? words.preparingWaits : words.preparing}
        </p>
      )}
      {replays && progress === "failed" && <p class="card caution slim">{words.notPrepared}</p>}
      {replays && script !== null && (
        <div class="card trial">
          {trial && <Trial trial={trial} awaitsFiles={awaitsFiles} />}
          <details class="folded">
            <summary>{t.details}</summary>
            <Excerpt name={t.activity.script} text={revealed(script)} />
          </details>
        </div>
      )}
    </>
  );
}

export function Trial({ trial, awaitsFiles }: { trial: Proposal; awaitsFiles: boolean }): JSX.Element {
  const lead = awaitsFiles ? words.trialOnOldFiles : words.trial;
  return (
    <>
      <p>{kindsIn(trial).length > 0 ? lead : words.trialIdle}</p>
      <ProposedChanges proposal={trial} />
    </>
  );
}
