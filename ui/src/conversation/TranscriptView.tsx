import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { useFollow } from "../parts/useFollow";
import { isRunning, queued, transcript } from "../store/conversations";
import type { Item } from "../store/transcript";
import { t } from "../words";
import { revealed } from "../words/format";
import { Attachments } from "./Attachments";
import { Calls } from "./Calls";
import { LiveReply, Reply } from "./Reply";
import { TaskEnd } from "./TaskEnd";

/** How many items are drawn at first, however long the conversation is. */
const PAGE = 60;

export function TranscriptView(): JSX.Element {
  const { items, task } = transcript.value;
  const { scroller, isFollowing, follow } = useFollow<HTMLDivElement>();
  const [pages, setPages] = useState(1);
  // Fixed when the log arrives, so that nothing vanishes from above while someone reads.
  const atOpening = useMemo(() => items.length, [items.length > 0]);
  const first = Math.max(0, atOpening - pages * PAGE);
  useEffect(follow, [task]);

  return (
    <div class="transcript-frame">
      <div class="transcript" ref={scroller}>
        <div class="column">
          {first > 0 && (
            <button type="button" class="chip earlier" onClick={() => setPages(pages + 1)}>
              {t.task.earlier}
            </button>
          )}
          {items.slice(first).map((item) => (
            <ItemView key={item.key} item={item} isLast={item === items.at(-1)} />
          ))}
          {isRunning.value && <LiveReply />}
          {isRunning.value &&
            queued.value.map(({ text, place }) => (
              <p class="words queued" dir="auto" key={place}>
                {text}
                <small>{t.task.queued}</small>
              </p>
            ))}
        </div>
      </div>
      {!isFollowing && (
        <button type="button" class="chip latest" onClick={follow}>
          <Icon name="down" />
          {t.task.latest}
        </button>
      )}
    </div>
  );
}

function ItemView({ item, isLast }: { item: Item; isLast: boolean }): JSX.Element {
  return useMemo(() => {
    switch (item.type) {
      case "words":
        return (
          <>
            <p class="words" dir="auto">
              {item.text}
            </p>
            <Attachments attachments={item.attachments} />
          </>
        );
      case "unread":
        return (
          <p class="card caution slim">
            <strong>
              <bdi>{revealed(item.path)}</bdi>
            </strong>
            {item.remark ? t.commands.remark(item.remark) : t.documents.attach.unread}
          </p>
        );
      case "dropped":
        return item.refused ? (
          <p class="card caution slim">{t.documents.refused}</p>
        ) : (
          <p class="hint">{t.documents.crowdedOut}</p>
        );
      case "reply":
        return <Reply blocks={item.blocks} cut={item.cut} />;
      case "calls":
        return <Calls calls={item.calls} />;
      case "compacted":
        return (
          <details class="folded thinking">
            <summary>{item.byModel ? t.task.compacted : t.task.compactedBare}</summary>
            <p dir="auto">{item.summary}</p>
          </details>
        );
      case "end":
        return <TaskEnd end={item} isLast={isLast} />;
    }
  }, [item, isLast]);
}
