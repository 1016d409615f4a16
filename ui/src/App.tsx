import type { JSX } from "preact";
import { ConversationView } from "./conversation/ConversationView";
import { SidePanel } from "./files/SidePanel";
import { later, onDemand } from "./parts/later";
import { Pending } from "./parts/Pending";
import { remedies } from "./parts/remedies";
import { Trouble } from "./parts/Trouble";
import type { AppState } from "./protocol";
import { Sidebar } from "./sidebar/Sidebar";
import { Welcome } from "./start/Welcome";
import { app, fatal, overlay } from "./store/app";
import { announcements } from "./store/attention";
import { isCrowded, showsPanel } from "./store/panel";
import { staged } from "./store/stage";
import { connect } from "./store/updates";
import { t } from "./words";

const Overlay = later(async () => (await import("./Overlay")).Overlay);
const Stage = onDemand(async () => (await import("./stage/Stage")).Stage);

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
      {overlay.value && <Overlay state={state} />}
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
  const look = [staged.value && "staged", isCrowded.value && "crowded"].filter(Boolean).join(" ");
  return (
    <div class={`workspace ${look}`}>
      <Sidebar state={state} />
      <ConversationView state={state} />
      {staged.value && <Stage staged={staged.value} />}
      {showsPanel.value && state.folder && <SidePanel state={state} />}
    </div>
  );
}
