import type { JSX } from "preact";
import { costText } from "../spend/figures";
import { current, transcript } from "../store/conversations";
import { t } from "../words";
import { allTokens, money } from "../words/format";

/** What the task and its conversation have cost so far. */
export function Meter(): JSX.Element | null {
  const conversation = current.value;
  const spend = conversation?.tasks.at(-1)?.spend;
  // A task that can still go on is held to the conversation's ceiling, whatever it began with.
  const isOver = conversation?.activity.type === "ended" && conversation.activity.status === "done";
  const ceiling = isOver ? transcript.value.ceiling : conversation?.allowance;
  if (!conversation || !spend || !ceiling) return null;
  const [used, most, limit] = spend.unpriced
    ? [allTokens(spend.tokens), ceiling.tokens, t.spend.tokens(ceiling.tokens)]
    : [spend.cost, ceiling.cost, money(ceiling.cost)];
  const all = conversation.spend;
  return (
    <div class="meter">
      <div title={t.spend.breakdown(spend.tokens)}>
        {t.spend.task} <strong>{costText(spend)}</strong>
        <progress aria-label={t.spend.task} value={used} max={most} />
        {t.spend.of(limit)}
      </div>
      <small title={t.spend.breakdown(all.tokens)}>
        {t.spend.tokens(allTokens(spend.tokens))}
        {conversation.tasks.length > 1 &&
          ` · ${t.spend.conversation} ${costText(all)}, ${t.spend.tokens(allTokens(all.tokens))}`}
      </small>
    </div>
  );
}
