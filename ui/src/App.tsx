import type { JSX } from "preact";
import { ConversationView } from "./conversation/ConversationView";
import { MayRunDialog } from "./files/Opening";
import { SidePanel } from "./files/SidePanel";
import { Dialog } from "./parts/Dialog";
import { LinkDialog } from "./parts/LinkDialog";
import { remedies } from "./parts/remedies";
import { Trouble } from "./parts/Trouble";
import type { AppState } from "./protocol";
import { Sidebar } from "./Sidebar";
import { Instructions } from "./settings/Instructions";
import { ModelDialog } from "./settings/ModelDialog";
import { SettingsDialog } from "./settings/SettingsDialog";
import { Welcome } from "./settings/Welcome";
import { PriceDialog } from "./spend/PriceDialog";
import { app, fatal, overlay, show } from "./store/app";
import { showsPanel } from "./store/panel";
import { connect } from "./store/updates";
import { CoverageDialog } from "./undo/Coverage";
import { RestoreDialog } from "./undo/RestoreDialog";
import { t } from "./words";

export function App(): JSX.Element | null {
  if (fatal.value) {
    return (
      <main class="page">
        <h1>{t.fatalTitle}</h1>
        <Trouble failure={fatal.value} remedies={remedies(fatal.value.problem, connect)} />
      </main>
    );
  }
  const state = app.value;
  if (!state) return null;
  const isNew = state.recent_folders.length === 0 && !state.connections.some(({ ready }) => ready);
  return (
    <>
      {isNew ? (
        <main class="page">
          <Welcome state={state} />
        </main>
      ) : (
        <Workspace state={state} />
      )}
      <Overlay state={state} />
    </>
  );
}

function Workspace({ state }: { state: AppState }): JSX.Element {
  return (
    <div class="workspace">
      <Sidebar state={state} />
      <ConversationView state={state} />
      {showsPanel.value && state.folder && <SidePanel state={state} />}
    </div>
  );
}

function Overlay({ state }: { state: AppState }): JSX.Element | null {
  const close = (): void => show(null);
  switch (overlay.value?.type) {
    case "settings":
      return <SettingsDialog state={state} part={overlay.value.part ?? "models"} onClose={close} />;
    case "models":
      return <ModelDialog state={state} onClose={close} />;
    case "link":
      return <LinkDialog url={overlay.value.url} onClose={close} />;
    case "may_run":
      return <MayRunDialog path={overlay.value.path} onClose={close} />;
    case "price":
      return state.model && <PriceDialog option={state.model} onClose={close} />;
    case "instructions":
      return (
        <Dialog title={t.documents.instructions.this_folder} onClose={close}>
          <Instructions scope="this_folder" onSaved={close} />
        </Dialog>
      );
    case "coverage":
      return <CoverageDialog readiness={state.readiness} onClose={close} />;
    case "restore":
      return <RestoreDialog order={overlay.value.order} onClose={close} />;
    case undefined:
      return null;
  }
}
