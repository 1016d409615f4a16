import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { CopyButton } from "../parts/CopyButton";
import { Spinner } from "../parts/Icon";
import { MarkdownText } from "../parts/MarkdownText";
import type { Block, Live } from "../protocol";
import { stream, transcript } from "../store/conversations";
import { replyText, type Stream } from "../store/transcript";
import { t } from "../words";
import { size } from "../words/format";

/** `isAnswer` is false for a remark between calls. */
export function Reply({ blocks, cut, isAnswer }: { blocks: Block[]; cut: boolean; isAnswer: boolean }): JSX.Element {
  const text = replyText(blocks);
  return (
    <div class="reply">
      {blocks.map((block, index) => {
        if (block.type === "thinking") return <Thinking key={index} text={block.text} isLive={false} />;
        return block.type === "text" ? <MarkdownText key={index} text={block.text} /> : null;
      })}
      {isAnswer && text && <CopyButton text={text} />}
      {cut && <p class="hint">{t.task.cut}</p>}
    </div>
  );
}

/** The reply that is on its way, and what Kalfa is waiting for. */
export function LiveReply(): JSX.Element | null {
  const { thinking, text, state } = stream.value;
  const last = transcript.value.items.at(-1);
  const isCalling = last?.type === "calls" && last.calls.at(-1)?.result === null;
  if (isCalling) return null;
  return (
    <div class="reply live">
      {thinking && <Thinking text={thinking} isLive={!text && !state} />}
      {text && <MarkdownText text={text} isLive />}
      {state?.type === "retrying" ? (
        <Retrying retry={state} />
      ) : (
        (state !== null || !(text || thinking)) && (
          <p class="status">
            <Spinner />
            {waitingFor(state)}
          </p>
        )
      )}
    </div>
  );
}

function waitingFor(state: Stream["state"]): string {
  switch (state?.type) {
    case "preparing":
      return `${t.activity.preparing(state.tool)} · ${size(state.bytes)}`;
    case "compacting":
      return t.task.compacting;
    case "waiting_for_budget":
      return t.spend.pause.waiting;
    default:
      return t.task.working;
  }
}

function Thinking({ text, isLive }: { text: string; isLive: boolean }): JSX.Element {
  return (
    <details class="folded thinking" open={isLive}>
      <summary>{isLive ? t.task.thinking : t.task.thought}</summary>
      <p dir="auto">{text.trim()}</p>
    </details>
  );
}

function Retrying({ retry }: { retry: Extract<Live, { type: "retrying" }> }): JSX.Element {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 250);
    return () => clearInterval(timer);
  }, []);
  const cause = t.problem(retry.failure.problem).split(/(?<=\.) /)[0];
  return (
    <p class="status">
      <Spinner />
      {cause} {t.task.retrying(Math.ceil((retry.at - Date.now()) / 1000), retry.attempt, retry.attempts)}
    </p>
  );
}
