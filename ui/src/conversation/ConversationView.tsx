import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import { later } from "../parts/later";
import { remedies } from "../parts/remedies";
import { Trouble } from "../parts/Trouble";
import type { AppState } from "../protocol";
import { SandboxNotice } from "../settings/Sandbox";
import { SameFolderQuestion } from "../sidebar/SameFolderQuestion";
import { Invitation } from "../start/Invitation";
import { Welcome } from "../start/Welcome";
import { allowanceIn } from "../store/allowance";
import { isOnline, show, trouble } from "../store/app";
import { current, currentId, transcript } from "../store/conversations";
import { showsPanel, showsSidebar, togglePanel } from "../store/panel";
import { staged } from "../store/stage";
import { CoverageNotice } from "../undo/Coverage";
import { t } from "../words";
import { ConversationMenu } from "./ConversationMenu";
import { Jobs } from "./Jobs";
import { Meter } from "./Meter";
import { TaskBox } from "./TaskBox";

const TranscriptView = later(async () => (await import("./TranscriptView")).TranscriptView);

export function ConversationView({ state }: { state: AppState }): JSX.Element {
  const toggleSidebar = (): void => {
    showsSidebar.value = !showsSidebar.value;
  };
  const isReady = state.connections.some(({ ready }) => ready);
  return (
    <main class="conversation">
      {state.folder && (
        <header class="bar">
          <button
            type="button"
            class="bare sidebar-toggle"
            aria-label={t.conversations.toggle}
            aria-expanded={showsSidebar.value}
            onClick={toggleSidebar}
          >
            <Icon name="list" />
          </button>
          <h1 class="clipped" dir="auto">
            {current.value?.title ?? t.conversations.fresh}
          </h1>
          <Meter />
          {current.value && <ConversationMenu conversation={current.value} />}
          <button
            type="button"
            class="bare"
            aria-label={t.files.toggle}
            title={t.files.toggle}
            aria-pressed={showsPanel.value && !staged.value}
            onClick={togglePanel}
          >
            <Icon name="panel" />
          </button>
        </header>
      )}
      {currentId.value !== null ? (
        <div class="transcript-frame">
          <TranscriptView key={currentId.value} />
        </div>
      ) : (
        <div class="page">{isReady ? <Invitation state={state} /> : <Welcome state={state} />}</div>
      )}
      <div class="dock">
        <Notices state={state} />
        <Jobs />
        {state.folder && (isReady || currentId.value !== null) && <TaskBox state={state} />}
        <ContextFill />
      </div>
    </main>
  );
}

function ContextFill(): JSX.Element | null {
  const { fill } = transcript.value;
  if (!fill) return null;
  return (
    <small class="fill" title={t.task.fillAbout}>
      {t.task.fill(Math.min(100, Math.ceil((100 * fill.used) / fill.room)))}
    </small>
  );
}

function Notices({ state }: { state: AppState }): JSX.Element {
  const { folder_failure: lost, model } = state;
  const failure = trouble.value?.problem.type === lost?.problem.type ? null : trouble.value;
  const server = state.connections.find(({ provider }) => provider === model?.model.provider)?.server;
  const isCutOff = !isOnline.value && server?.startsWith("https:");
  const dismiss = (): void => {
    trouble.value = null;
  };
  return (
    <>
      {isCutOff && (
        <p class="card caution slim" role="status">
          {t.offline}
        </p>
      )}
      {state.unsure_folder && <SameFolderQuestion folder={state.unsure_folder} />}
      {state.folder && <SandboxNotice state={state} />}
      {state.folder && !lost && <CoverageNotice readiness={state.readiness} showsPanel={showsPanel.value} />}
      {state.folder && model && !model.rates && !model.is_local && (
        <div class="card caution slim">
          <p>
            {t.spend.ceiling.noPrice(model.name, t.spend.tokens(allowanceIn(state).tokens))}{" "}
            <button type="button" class="link" onClick={() => show({ type: "price" })}>
              {t.spend.price.enter}
            </button>
          </p>
        </div>
      )}
      {model?.is_too_small && <p class="card caution slim">{t.model.tooSmall(model.name, model.context ?? 0)}</p>}
      {lost && (
        <div class="card danger">
          <Trouble failure={lost} remedies={remedies(lost.problem)} />
        </div>
      )}
      {failure && (
        <div class="card danger dismissible">
          <Trouble failure={failure} remedies={remedies(failure.problem)} />
          <button type="button" class="bare" aria-label={t.close} onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </>
  );
}
