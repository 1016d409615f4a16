import { Fragment, type JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import type { Conversation } from "../protocol";
import { request } from "../shell";
import { allCommands } from "../store/commands";
import { conversations, currentId, isListed, select } from "../store/conversations";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { cost, day } from "../words/format";

const PAGE = 20;
const TYPING_PAUSE_MS = 150;

export function ConversationList(): JSX.Element {
  const [words, setWords] = useState("");
  const pause = useRef<number>(undefined);
  const search = (): Promise<Set<string>> | null =>
    words ? request({ type: "search_conversations", words }).then(({ found }) => new Set(found)) : null;
  const loaded = useLoaded(search, [words]);
  const found = loaded && "value" in loaded ? loaded.value : null;
  const type = (text: string): void => {
    clearTimeout(pause.current);
    pause.current = setTimeout(() => setWords(text.trim()), TYPING_PAUSE_MS);
  };
  const all = conversations.value;
  return (
    <>
      {(all.length > 0 || words) && (
        <input
          type="search"
          aria-label={t.conversations.search}
          placeholder={t.conversations.search}
          onInput={(event) => type(event.currentTarget.value)}
        />
      )}
      <div class="conversations">
        {loaded && "failure" in loaded && <Pending loaded={loaded} />}
        <Rows
          all={found ? all.filter(({ id }) => found.has(id)) : all}
          otherwise={found ? t.conversations.noMatch : t.conversations.none}
        />
      </div>
    </>
  );
}

function Rows({ all, otherwise }: { all: Conversation[]; otherwise: string }): JSX.Element | null {
  const [most, setMost] = useState(PAGE);
  if (all.length === 0) return isListed.value ? <p class="hint">{otherwise}</p> : null;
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
        <button type="button" class="bare sidebar-link" onClick={() => setMost(most + 5 * PAGE)}>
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
      <small class={allCommands.value[id]?.questions.length ? "waiting" : activity.type}>
        {[summary(conversation), cost(spend)].filter(Boolean).join(" · ")}
      </small>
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
