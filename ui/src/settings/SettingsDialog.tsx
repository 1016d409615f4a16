import type { JSX } from "preact";
import { Dialog } from "../parts/Dialog";
import type { AppState } from "../protocol";
import { type SettingsPart, show } from "../store/app";
import { t } from "../words";
import { Ceilings } from "./Ceilings";
import { Hosts } from "./Hosts";
import { Providers } from "./Providers";
import { SandboxSettings } from "./Sandbox";
import { UndoSpace } from "./UndoSpace";

interface Props {
  state: AppState;
  part: SettingsPart;
  onClose: () => void;
}

export function SettingsDialog({ state, part, onClose }: Props): JSX.Element {
  const parts: Record<SettingsPart, JSX.Element[]> = {
    models: [<Providers key="providers" state={state} />, <Ceilings key="ceilings" limits={state.limits} />],
    commands: [<SandboxSettings key="sandbox" state={state} />, <Hosts key="hosts" hosts={state.allowed_hosts} />],
    general: [<UndoSpace key="undo" />],
  };
  return (
    <Dialog title={t.settings.title} look="settings" onClose={onClose}>
      <fieldset class="segments" aria-label={t.settings.title}>
        {(Object.keys(parts) as SettingsPart[]).map((name) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === part}
            onClick={() => show({ type: "settings", part: name })}
          >
            {t.settings.part[name]}
          </button>
        ))}
      </fieldset>
      {parts[part]}
    </Dialog>
  );
}
