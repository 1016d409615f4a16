import type { JSX } from "preact";
import { DeleteDialog, RenameDialog } from "./conversation/ConversationMenu";
import { MayRunDialog } from "./files/Opening";
import { ConfirmDialog } from "./parts/ConfirmDialog";
import { Dialog } from "./parts/Dialog";
import { LinkDialog } from "./parts/LinkDialog";
import type { AppState } from "./protocol";
import { RoutineForm } from "./routines/RoutineForm";
import { RoutinesDialog } from "./routines/RoutinesDialog";
import { Instructions } from "./settings/Instructions";
import { ModelDialog } from "./settings/ModelDialog";
import { SettingsDialog } from "./settings/SettingsDialog";
import { SkillDialog } from "./settings/Skills";
import { quit } from "./shell";
import { CeilingDialog } from "./spend/CeilingDialog";
import { PriceDialog } from "./spend/PriceDialog";
import { overlay, show } from "./store/app";
import { CoverageDialog } from "./undo/Coverage";
import { NewStoreDialog } from "./undo/NewStoreDialog";
import { RestoreDialog } from "./undo/RestoreDialog";
import { t } from "./words";

export function Overlay({ state }: { state: AppState }): JSX.Element | null {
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
    case "ceiling":
      return <CeilingDialog state={state} onClose={close} />;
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
    case "close":
      return (
        <ConfirmDialog
          title={t.routines.closeTitle}
          lead={t.routines.closeLead}
          confirm={t.routines.closeConfirm}
          cancel={t.routines.closeCancel}
          act={quit}
          onClose={close}
        />
      );
    case "routines":
      return <RoutinesDialog state={state} onClose={close} />;
    case "routine":
      return <RoutineForm state={state} draft={overlay.value.draft} onClose={close} />;
    case "skill":
      return <SkillDialog skill={overlay.value.skill} onClose={close} />;
    case "coverage":
      return <CoverageDialog readiness={state.readiness} onClose={close} />;
    case "new_store":
      return <NewStoreDialog onClose={close} />;
    case "restore":
      return <RestoreDialog order={overlay.value.order} onClose={close} />;
    case undefined:
      return null;
  }
}
