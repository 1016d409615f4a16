import type { JSX } from "preact";
import { DeleteDialog, RenameDialog } from "./conversation/ConversationMenu";
import { ConversationView } from "./conversation/ConversationView";
import { MayRunDialog } from "./files/Opening";
import { SidePanel } from "./files/SidePanel";
import { ConfirmDialog } from "./parts/ConfirmDialog";
import { Dialog } from "./parts/Dialog";
import { LinkDialog } from "./parts/LinkDialog";
import { Pending } from "./parts/Pending";
import { remedies } from "./parts/remedies";
import { Trouble } from "./parts/Trouble";
import type { AppState } from "./protocol";
import { Instructions } from "./settings/Instructions";
import { ModelDialog } from "./settings/ModelDialog";
import { SettingsDialog } from "./settings/SettingsDialog";
import { quit } from "./shell";
import { Sidebar } from "./sidebar/Sidebar";
import { PriceDialog } from "./spend/PriceDialog";
import { Welcome } from "./start/Welcome";
import { app, fatal, overlay, show } from "./store/app";
import { announcements } from "./store/attention";
import { showsPanel } from "./store/panel";
import { connect } from "./store/updates";
import { CoverageDialog } from "./undo/Coverage";
import { RestoreDialog } from "./undo/RestoreDialog";
import { t } from "./words";

export function App(): JSX.Element {
  if (fatal.value) {
    return (
      <main class="page">
        <h1>{t.fatalTitle}</h1>
        <Trouble failure={fatal.value} remedies={remedies(fatal.value.problem, connect)} />
      </main>
    );
  }
  const state = app.value;
  if (!state)
    return (
      <main class="page starting">
        <Pending loaded={null} />
      </main>
    );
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
      <Announcements />
    </>
  );
}

function Announcements(): JSX.Element {
  return (
    <div class="unseen" role="log">
      {announcements.value.map(({ key, text }) => (
        <p key={key}>{text}</p>
      ))}
    </div>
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
    case "rename":
      return <RenameDialog conversation={overlay.value.conversation} onClose={close} />;
    case "delete":
      return <DeleteDialog conversation={overlay.value.conversation} onClose={close} />;
    case "quit":
      return (
        <ConfirmDialog
          title={t.quit.title}
          lead={t.quit.lead}
          confirm={t.quit.confirm}
          cancel={t.quit.stay}
          act={quit}
          onClose={close}
        />
      );
    case "coverage":
      return <CoverageDialog readiness={state.readiness} onClose={close} />;
    case "restore":
      return <RestoreDialog order={overlay.value.order} onClose={close} />;
    case undefined:
      return null;
  }
}
