import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import type { AppState } from "../protocol";
import { allowanceIn, ceilingUnit, changeAllowance } from "../store/allowance";
import { current } from "../store/conversations";
import { t } from "../words";
import { parseCount, parseMoney, plainMoney } from "../words/format";

export function CeilingDialog({ state, onClose }: { state: AppState; onClose: () => void }): JSX.Element {
  const unit = ceilingUnit(state);
  const [parse, format, label, complaint] =
    unit === "cost"
      ? [parseMoney, plainMoney, t.spend.ceiling.dollars, t.spend.limits.badAmount]
      : [parseCount, String, t.spend.ceiling.tokens, t.spend.limits.badCount];
  const [typed, setTyped] = useState(format(allowanceIn(state)[unit]));
  const amount = parse(typed);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (amount === null) return;
    onClose();
    void changeAllowance(state, { [unit]: amount });
  };
  return (
    <Dialog title={t.spend.ceiling.menu} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p class="hint">
          {t.spend.ceiling.note} {current.value ? t.mode.forThis : t.mode.forNew}
        </p>
        <label>
          {label}
          <input
            name="amount"
            inputMode="decimal"
            value={typed}
            aria-invalid={amount === null}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          {typed && amount === null && <small role="alert">{complaint}</small>}
        </label>
        <div class="buttons end">
          <button type="submit" class="primary" disabled={amount === null}>
            {t.spend.price.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
