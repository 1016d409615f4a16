import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Limits } from "../protocol";
import { send } from "../store/app";
import { t } from "../words";
import { parseCount, parseMoney, plainMoney } from "../words/format";

const words = t.spend.limits;
const FIELDS = ["task_cost", "month_cost", "task_tokens", "max_steps"] as const;

export function Ceilings({ limits }: { limits: Limits }): JSX.Element {
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      <div class="fields">
        {FIELDS.map((name) => (
          <Field key={name} name={name} limits={limits} />
        ))}
      </div>
      <p class="hint">{words.scope}</p>
    </section>
  );
}

/** Saves when it is left, so that "1" on the way to "100" never counts. */
function Field({ name, limits }: { name: keyof Limits; limits: Limits }): JSX.Element {
  const isMoney = name.endsWith("_cost");
  const [draft, setDraft] = useState(isMoney ? plainMoney(limits[name]) : String(limits[name]));
  const parse = isMoney ? parseMoney : parseCount;
  const isWrong = parse(draft) === null;
  const save = (text: string): void => {
    const value = parse(text);
    if (value !== null && value !== limits[name])
      void send({ type: "set_limits", limits: { ...limits, [name]: value } });
  };
  return (
    <label>
      {words[name]}
      <input
        name={name}
        inputMode="decimal"
        value={draft}
        aria-invalid={isWrong}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onBlur={(event) => save(event.currentTarget.value)}
        onKeyDown={({ key, currentTarget }) => (key === "Enter" || key === "Escape") && save(currentTarget.value)}
      />
      {isWrong && <small role="alert">{isMoney ? words.badAmount : words.badCount}</small>}
    </label>
  );
}
