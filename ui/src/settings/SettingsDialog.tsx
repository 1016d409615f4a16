import type { JSX } from "preact";
import { Dialog } from "../parts/Dialog";
import { Segments } from "../parts/Segments";
import type { AppState } from "../protocol";
import { type SettingsPart, show } from "../store/app";
import { t } from "../words";
import { About } from "./About";
import { Appearance } from "./Appearance";
import { Ceilings } from "./Ceilings";
import { Hosts } from "./Hosts";
import { Instructions } from "./Instructions";
import { Providers } from "./Providers";
import { SandboxSettings } from "./Sandbox";
import { Skills } from "./Skills";
import { ToolServers } from "./ToolServers";
import { UndoSpace } from "./UndoSpace";
import { WebFolders } from "./WebFolders";

interface Props {
  state: AppState;
  part: SettingsPart;
  onClose: () => void;
}

export function SettingsDialog({ state, part, onClose }: Props): JSX.Element {
  const parts: Record<SettingsPart, JSX.Element[]> = {
    models: [<Providers key="providers" state={state} />, <Ceilings key="ceilings" limits={state.limits} />],
    commands: [<SandboxSettings key="sandbox" state={state} />, <Hosts key="hosts" hosts={state.allowed_hosts} />],
    tools: [<WebFolders key="web" folders={state.web_folders} />, <ToolServers key="tools" state={state} />],
    skills: [<Skills key="skills" />],
    about: [<About key="about" state={state} />],
    general: [
      <Appearance key="look" />,
      <Instructions key="instructions" scope="all_folders" />,
      <UndoSpace key="undo" />,
    ],
  };
  return (
    <Dialog title={t.settings.title} look="settings" onClose={onClose}>
      <Segments
        name={t.settings.title}
        labels={t.settings.part}
        chosen={part}
        onChoose={(part) => show({ type: "settings", part })}
      />
      {parts[part]}
    </Dialog>
  );
}
