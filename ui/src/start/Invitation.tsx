import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { AppState } from "../protocol";
import { request } from "../shell";
import { pickFolder, send } from "../store/app";
import { startTask } from "../store/conversations";
import { listVersion } from "../store/files";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { LANGUAGE } from "../words/format";
import { Steps } from "./Steps";
import { type Suggestion, suggest } from "./suggest";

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
  const look = async (): Promise<Suggestion[]> => {
    const [{ extensions }, { listing }] = await Promise.all([
      request({ type: "survey_folder" }),
      request({ type: "list_folder", path: "" }),
    ]);
    return suggest(extensions, listing.entries.filter(({ kind }) => kind === "file").length, seesPictures);
  };
  const found = useLoaded(look, [listVersion.value, seesPictures]);
  const { isBusy, run } = useWork();
  const tasks = found && "value" in found ? found.value.map((name) => t.start.suggestion[name]) : [];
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
