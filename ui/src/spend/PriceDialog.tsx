import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import type { ModelOption, Money } from "../protocol";
import { send } from "../store/app";
import { t } from "../words";
import { parseMoney, plainMoney } from "../words/format";

const words = t.spend.price;

export function PriceDialog({ option, onClose }: { option: ModelOption; onClose: () => void }): JSX.Element {
  const { rates, model } = option;
  const [typed, setTyped] = useState({
    input: rates ? plainMoney(rates.input) : "",
    output: rates ? plainMoney(rates.output) : "",
  });
  const [input, output] = [parseMoney(typed.input), parseMoney(typed.output)];
  const save = (price: [Money, Money] | null): void => {
    onClose();
    void send({ type: "set_price", model, price });
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (input !== null && output !== null) save([input, output]);
  };
  return (
    <Dialog title={words.title(option.name)} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p class="hint">{words.lead}</p>
        <div class="fields">
          {(["input", "output"] as const).map((name) => (
            <label key={name}>
              {words[name]}
              <input
                name={name}
                inputMode="decimal"
                value={typed[name]}
                onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
              />
              {typed[name] && parseMoney(typed[name]) === null && (
                <small role="alert">{t.spend.limits.badAmount}</small>
              )}
            </label>
          ))}
        </div>
        <div class="buttons end">
          {option.own_price && (
            <button type="button" onClick={() => save(null)}>
              {words.forget}
            </button>
          )}
          <button type="submit" class="primary" disabled={input === null || output === null}>
            {words.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
