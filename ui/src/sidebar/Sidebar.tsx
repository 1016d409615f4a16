import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import { Menu, MenuItem } from "../parts/Menu";
import type { AppState } from "../protocol";
import { month, pickFolder, send, show } from "../store/app";
import { waitingFolders } from "../store/commands";
import { select } from "../store/conversations";
import { openTab, showsSidebar } from "../store/panel";
import { routinesNeedLook } from "../store/routines";
import { t } from "../words";
import { LANGUAGE, money } from "../words/format";
import { ConversationList } from "./ConversationList";
import { UpdateNotice } from "./UpdateNotice";

export function Sidebar({ state }: { state: AppState }): JSX.Element {
  return (
    <nav class={`sidebar ${showsSidebar.value ? "shown" : ""}`} aria-label={t.conversations.label}>
      <FolderMenu state={state} />
      {state.folder && (
        <button type="button" class="field" onClick={() => select(null)}>
          <Icon name="plus" />
          {t.conversations.fresh}
        </button>
      )}
      {state.folder ? <ConversationList key={state.folder.path} /> : <div class="conversations" />}
      <UpdateNotice />
      {state.folder && <MonthMeter />}
      <button type="button" class="bare sidebar-link" onClick={() => show({ type: "routines" })}>
        {t.routines.title}
        {routinesNeedLook.value && <small class="attention">{t.routines.needsLook}</small>}
      </button>
      <button type="button" class="bare sidebar-link" onClick={() => show({ type: "settings" })}>
        {t.settings.title}
      </button>
    </nav>
  );
}

function MonthMeter(): JSX.Element | null {
  if (!month.value) return null;
  const { spent, limit } = month.value;
  return (
    <button type="button" class="bare month" onClick={() => openTab("spend")}>
      <span>
        {t.spend.month} <strong>{money(spent)}</strong>
      </span>
      <progress aria-label={t.spend.month} value={spent} max={limit} />
      <small>{t.spend.limit(money(limit))}</small>
    </button>
  );
}

function FolderMenu({ state }: { state: AppState }): JSX.Element {
  const waits = (path: string): boolean => path !== state.folder?.path && waitingFolders.value.has(path);
  const mark = state.recent_folders.some(({ path }) => waits(path)) ? t.folder.waiting : undefined;
  return (
    <Menu name={t.folder.menu} value={state.folder?.name ?? t.folder.none} look="field" mark={mark}>
      {state.recent_folders.map(({ path, name }) => (
        <div class="menu-row" key={path}>
          <MenuItem
            title={name}
            about={waits(path) ? t.conversations.waiting : path}
            isMarked={waits(path)}
            isChosen={path === state.folder?.path}
            onClick={() => send({ type: "open_recent", path })}
          />
          {path !== state.folder?.path && (
            <button
              type="button"
              class="bare"
              aria-label={t.folder.forget(name)}
              title={t.folder.forget(name)}
              onClick={() => send({ type: "forget_recent", path })}
            >
              <Icon name="close" />
            </button>
          )}
        </div>
      ))}
      {state.recent_folders.length > 0 && <hr />}
      <MenuItem title={t.folder.choose} onClick={pickFolder} />
      <MenuItem title={t.start.sample} onClick={() => send({ type: "open_sample", language: LANGUAGE })} />
      {state.folder && (
        <MenuItem title={`${t.documents.instructions.this_folder}…`} onClick={() => show({ type: "instructions" })} />
      )}
    </Menu>
  );
}
