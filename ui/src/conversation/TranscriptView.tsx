import { Fragment, type JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { MarkdownText } from "../parts/MarkdownText";
import { useFollow } from "../parts/useFollow";
import { isRunning, queued, showEarlier, transcript } from "../store/conversations";
import type { Item } from "../store/transcript";
import { t } from "../words";
import { revealed } from "../words/format";
import { Attachments } from "./Attachments";
import { Calls } from "./Calls";
import { LiveReply, Reply } from "./Reply";
import { Sources } from "./Sources";
import { TaskEnd } from "./TaskEnd";

export function TranscriptView(): JSX.Element {
  const { items, task, first, seq } = transcript.value;
  const { scroller, isFollowing, follow } = useFollow<HTMLDivElement>();
  // What was being read stays in place when earlier messages come in above it.
  const fromEnd = useRef<number | null>(null);
  const loadEarlier = (): void => {
    fromEnd.current = scroller.current && scroller.current.scrollHeight - scroller.current.scrollTop;
    showEarlier();
  };
  useLayoutEffect(() => {
    if (fromEnd.current !== null) scroller.current?.scrollTo({ top: scroller.current.scrollHeight - fromEnd.current });
    fromEnd.current = null;
  }, [first]);
  useEffect(follow, [task]);

  return (
    <>
      <section class="transcript" ref={scroller} tabIndex={0} aria-label={t.transcript} aria-busy={seq === 0}>
        <div class="column">
          {first > 1 && (
            <button type="button" class="chip earlier" onClick={loadEarlier}>
              {t.task.earlier}
            </button>
          )}
          {items.map((item) => (
            <ItemView key={item.key} item={item} isLast={item === items.at(-1)} />
          ))}
          {isRunning.value && <LiveReply />}
          {isRunning.value &&
            queued.value.map(({ text, attachments }, place) => (
              <Fragment key={place}>
                <p class="words queued" dir="auto">
                  {text}
                  <small>{t.task.queued}</small>
                </p>
                <Attachments attachments={attachments} />
              </Fragment>
            ))}
        </div>
      </section>
      {!isFollowing && (
        <button type="button" class="chip latest" onClick={follow}>
          <Icon name="down" />
          {t.task.latest}
        </button>
      )}
    </>
  );
}

function ItemView({ item, isLast }: { item: Item; isLast: boolean }): JSX.Element {
  return useMemo(() => {
    switch (item.type) {
      case "words":
        return (
          <>
            <p class="words" dir="auto" tabIndex={item.text.length > 300 ? 0 : undefined}>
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
      case "routine":
        return (
          <p class="hint">
            {t.routines.began(revealed(item.name), item.files.slice(0, 3).map(revealed), item.files.length)}
          </p>
        );
      case "stepped_in":
        return <p class="card caution slim">{t.routines.replayFailed}</p>;
      case "dropped":
        return item.refused ? (
          <p class="card caution slim">{t.documents.refused}</p>
        ) : (
          <p class="hint">{t.documents.crowdedOut}</p>
        );
      case "unreadable":
        return <p class="card caution slim">{item.isNewer ? t.task.partNewer : t.task.partDamaged}</p>;
      case "reply":
        return <Reply blocks={item.blocks} cut={item.cut} isAnswer={item.isAnswer} />;
      case "stopped_reply":
        return (
          <div class="reply">
            <MarkdownText text={item.text} />
            <p class="hint">{t.task.stoppedHere}</p>
          </div>
        );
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
        return (
          <>
            <Sources sources={item.sources} />
            <TaskEnd end={item} isLast={isLast} />
          </>
        );
    }
  }, [item, isLast]);
}
