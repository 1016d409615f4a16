import type { JSX } from "preact";
import type { AppState } from "../protocol";
import { viewed } from "../store/files";
import { t } from "../words";
import { FileTree } from "./FileTree";
import { Viewer } from "./Viewer";

export function SidePanel({ state }: { state: AppState }): JSX.Element {
  return (
    <aside class="panel" aria-label={t.files.panel}>
      <header class="bar">
        <h2>{t.files.tab}</h2>
      </header>
      <div class="panel-body">
        {state.folder_failure ? <p class="hint">{t.files.unavailable}</p> : viewed.value ? <Viewer /> : <FileTree />}
      </div>
      <Protection state={state} />
    </aside>
  );
}

function Protection({ state: { sandbox } }: { state: AppState }): JSX.Element {
  const [tone, text] = {
    checking: ["", t.protection.checking],
    working: ["good", t.protection.sandboxed],
    unavailable: ["bad", t.protection.unsandboxed],
  }[sandbox.type];
  return (
    <ul class="protection">
      <li class={tone}>{text}</li>
      <li class="bad">{t.protection.noUndo}</li>
    </ul>
  );
}
