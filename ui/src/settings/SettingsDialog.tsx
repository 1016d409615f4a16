import type { JSX } from "preact";
import { Dialog } from "../parts/Dialog";
import type { AppState } from "../protocol";
import { t } from "../words";
import { Ceilings } from "./Ceilings";
import { Hosts } from "./Hosts";
import { Providers } from "./Providers";
import { UndoSpace } from "./UndoSpace";

export function SettingsDialog({ state, onClose }: { state: AppState; onClose: () => void }): JSX.Element {
  return (
    <Dialog title={t.settings.title} onClose={onClose}>
      <Ceilings limits={state.limits} />
      <Providers state={state} />
      <Hosts hosts={state.allowed_hosts} />
      <UndoSpace />
    </Dialog>
  );
}
