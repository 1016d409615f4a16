import type { JSX } from "preact";
import type { Spend } from "../protocol";
import { current } from "../store/conversations";
import { t } from "../words";
import { allTokens, cost } from "../words/format";

/** What the task and its conversation have cost so far. */
export function Meter(): JSX.Element | null {
  const conversation = current.value;
  const task = conversation?.tasks.at(-1);
  if (!conversation || !task) return null;
  return (
    <div class="meter">
      <Figure name={t.spend.task} spend={task.spend} />
      <Figure name={t.spend.conversation} spend={conversation.spend} />
    </div>
  );
}

function Figure({ name, spend }: { name: string; spend: Spend }): JSX.Element {
  return (
    <div class="figure" title={t.spend.breakdown(spend.tokens)}>
      <span>
        {name} <strong>{cost(spend) ?? t.spend.unknown}</strong>
      </span>
      <small>{t.spend.tokens(allTokens(spend.tokens))}</small>
    </div>
  );
}
