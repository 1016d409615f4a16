import { Fragment, type JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./parts/Icon";
import { Menu, MenuItem } from "./parts/Menu";
import type { AppState, Conversation } from "./protocol";
import { month, pickFolder, send, show } from "./store/app";
import { allCommands } from "./store/commands";
import { conversations, currentId, select } from "./store/conversations";
import { openTab } from "./store/panel";
import { t } from "./words";
import { cost, day, money } from "./words/format";

const PAGE = 50;

export function Sidebar({ state }: { state: AppState }): JSX.Element {
  return (
    <nav class="sidebar" aria-label={t.conversations.label}>
      <FolderMenu state={state} />
      {state.folder && (
        <button type="button" class="field" onClick={() => select(null)}>
          <Icon name="plus" />
          {t.conversations.fresh}
        </button>
      )}
      <div class="conversations">{state.folder && <ConversationList key={state.folder.path} />}</div>
      {state.folder && <MonthMeter />}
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
  return (
    <Menu name={t.folder.menu} value={state.folder?.name ?? t.folder.none} look="field">
      {state.recent_folders.map(({ path, name }) => (
        <div class="menu-row" key={path}>
          <MenuItem
            title={name}
            about={path}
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
      {state.folder && (
        <MenuItem title={`${t.documents.instructions.this_folder}…`} onClick={() => show({ type: "instructions" })} />
      )}
    </Menu>
  );
}

function ConversationList(): JSX.Element {
  const [most, setMost] = useState(PAGE);
  const all = conversations.value;
  if (all.length === 0) return <p class="hint">{t.conversations.none}</p>;
  const days = all.slice(0, most).map((conversation) => day(conversation.updated_at));
  return (
    <>
      {all.slice(0, most).map((conversation, index) => (
        <Fragment key={conversation.id}>
          {days[index] !== days[index - 1] && <h2>{days[index]}</h2>}
          <Row conversation={conversation} isCurrent={conversation.id === currentId.value} />
        </Fragment>
      ))}
      {all.length > most && (
        <button type="button" class="bare sidebar-link" onClick={() => setMost(most + PAGE)}>
          {t.conversations.more}
        </button>
      )}
    </>
  );
}

function Row({ conversation, isCurrent }: { conversation: Conversation; isCurrent: boolean }): JSX.Element {
  const { activity, spend, title, id } = conversation;
  return (
    <button type="button" class="conversation-row" aria-current={isCurrent} onClick={() => select(id)}>
      <span dir="auto">{title}</span>
      <small class={activity.type}>{[summary(conversation), cost(spend)].filter(Boolean).join(" · ")}</small>
    </button>
  );
}

function summary({ id, activity, tasks }: Conversation): string {
  const task = tasks.at(-1);
  const running = allCommands.value[id];
  if (running?.questions.length) return t.conversations.waiting;
  if (running?.jobs.length && activity.type === "ended") return t.commands.jobs.running;
  if (activity.type !== "ended") return t.conversations[activity.type];
  if (task?.is_undone) return t.undo.undone;
  return activity.status === "done" && task?.changes ? t.undo.changed(task.changes) : t.status[activity.status];
}
