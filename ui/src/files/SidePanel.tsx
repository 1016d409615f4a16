import type { JSX } from "preact";
import { later } from "../parts/later";
import { stepThroughTabs } from "../parts/tabs";
import type { AppState, SandboxState } from "../protocol";
import { openTab, type Tab, tab } from "../store/panel";
import { CoverageLine } from "../undo/Coverage";
import { t } from "../words";
import { FileList } from "./FileList";

const SpendPanel = later(async () => (await import("../spend/SpendPanel")).SpendPanel);
const ChangesPanel = later(async () => (await import("../undo/ChangesPanel")).ChangesPanel);
const Preview = later(async () => (await import("./Preview")).Preview);

const TABS: Record<Tab, string> = {
  files: t.files.tab,
  changes: t.undo.tab,
  preview: t.commands.preview.tab,
  spend: t.spend.tab,
};

export function SidePanel({ state }: { state: AppState }): JSX.Element {
  return (
    <aside class="panel" aria-label={t.files.panel}>
      <div class="bar tabs" role="tablist" onKeyDown={stepThroughTabs}>
        {(Object.keys(TABS) as Tab[]).map((name) => (
          <button type="button" role="tab" key={name} aria-selected={tab.value === name} onClick={() => openTab(name)}>
            {TABS[name]}
          </button>
        ))}
      </div>
      <div class="panel-body" role="tabpanel" aria-label={TABS[tab.value]} tabIndex={0} key={tab.value}>
        <Content state={state} />
      </div>
      <Protection state={state} />
    </aside>
  );
}

function Content({ state }: { state: AppState }): JSX.Element {
  switch (tab.value) {
    case "files":
      if (state.folder_failure) return <p class="hint">{t.files.unavailable}</p>;
      return <FileList />;
    case "changes":
      return <ChangesPanel />;
    case "preview":
      return <Preview />;
    case "spend":
      return <SpendPanel />;
  }
}

function Protection({ state: { sandbox, readiness, folder_failure } }: { state: AppState }): JSX.Element {
  const [tone, text] = sandboxLine(sandbox);
  return (
    <ul class="protection">
      <li class={tone}>{text}</li>
      {!folder_failure && <CoverageLine readiness={readiness} />}
    </ul>
  );
}

function sandboxLine(sandbox: SandboxState): [tone: string, text: string] {
  if (sandbox.type === "checking") return ["", t.sandbox.checking];
  if (sandbox.type === "unavailable") return ["bad", t.sandbox.unsandboxed];
  return [sandbox.kind === "reduced" ? "bad" : "good", t.sandbox.working[sandbox.kind]];
}
