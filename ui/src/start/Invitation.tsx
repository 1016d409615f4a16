import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { AppState } from "../protocol";
import { request } from "../shell";
import { pickFolder, send } from "../store/app";
import { startTask } from "../store/conversations";
import { listings } from "../store/files";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { LANGUAGE } from "../words/format";
import { Steps } from "./Steps";
import { suggest } from "./suggest";

/** What stands in for a conversation until there is one. */
export function Invitation({ state }: { state: AppState }): JSX.Element {
  return state.folder ? (
    <div class="centred">
      <h2>{t.task.emptyTitle(state.folder.name)}</h2>
      <p class="hint">{t.task.emptyLead}</p>
      <Suggestions key={state.folder.path} seesPictures={state.model?.takes_pictures === true} />
    </div>
  ) : (
    <div class="centred">
      <Steps current={1} />
      <h1>{t.folder.emptyTitle}</h1>
      <p class="hint">{t.folder.emptyLead}</p>
      <div class="buttons">
        <button type="button" class="primary" onClick={pickFolder}>
          <Icon name="folder" />
          {t.folder.choose}
        </button>
        <button type="button" onClick={() => send({ type: "open_sample", language: LANGUAGE })}>
          {t.start.sample}
        </button>
      </div>
    </div>
  );
}

function Suggestions({ seesPictures }: { seesPictures: boolean }): JSX.Element {
  const top = listings.value.get("");
  const entries = top && "value" in top ? top.value.entries : null;
  const survey = useLoaded(async () => entries && request({ type: "survey_folder" }), [entries?.length]);
  const { isBusy, run } = useWork();
  const found = survey && "value" in survey ? survey.value : null;
  const loose = entries?.filter(({ kind }) => kind === "file").length ?? 0;
  const tasks = found ? suggest(found.extensions, loose, seesPictures).map((name) => t.start.suggestion[name]) : [];
  return (
    <fieldset class="suggestions" aria-label={t.start.suggestions} disabled={isBusy}>
      {tasks.map((task) => (
        <button type="button" key={task} onClick={() => run(startTask(task, []))}>
          {task}
          <Icon name="right" />
        </button>
      ))}
    </fieldset>
  );
}
