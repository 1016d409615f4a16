// The menus of the task box: the terms under which tasks run.

import type { JSX } from "preact";
import { Menu, MenuItem } from "../parts/Menu";
import type { AppState, Effort, Mode, ModelOption } from "../protocol";
import { providerName, runsElsewhere } from "../settings/providerNames";
import { priceText } from "../spend/figures";
import { allowanceIn, ceilingUnit, changeAllowance } from "../store/allowance";
import { send, show } from "../store/app";
import { current, isRunning } from "../store/conversations";
import { loadModels, models } from "../store/models";
import { t } from "../words";
import { dollars, money } from "../words/format";

const MODES: Mode[] = ["auto", "ask", "read-only"];

const COSTS = [0.25, 0.5, 1, 2, 5, 10].map(dollars);
const TOKEN_COUNTS = [250_000, 1_000_000, 5_000_000];

const shortName = ({ preset, name }: ModelOption): string => (preset ? t.model.preset[preset] : name);

export function ModelMenu({ state: { model: chosen, effort, connections } }: { state: AppState }): JSX.Element {
  const provider = chosen?.model.provider;
  const hasSeveral = connections.filter(({ ready }) => ready).length > 1;
  const connection = connections.find((other) => other.provider === provider);
  const place =
    chosen && runsElsewhere(chosen) ? " · Ollama" : hasSeveral && connection ? ` · ${providerName(connection)}` : "";
  const loaded = provider && models.value[provider];
  const listed = loaded && "value" in loaded ? loaded.value : [];
  const presets = listed.filter(({ preset }) => preset !== null);
  const others = chosen && !presets.some(({ model }) => model.id === chosen.model.id) ? [chosen] : [];
  return (
    <Menu
      name={t.model.menu}
      value={chosen ? shortName(chosen) + place : t.model.none}
      look="chip"
      onOpen={() => provider && loadModels(provider)}
    >
      {[...presets, ...others].map((option) => (
        <MenuItem
          key={option.model.id}
          title={shortName(option)}
          about={option.preset ? `${option.name} · ${priceText(option)}` : priceText(option)}
          isChosen={option.model.id === chosen?.model.id}
          onClick={() => send({ type: "set_model", model: option.model })}
        />
      ))}
      {provider && !loaded && <p class="hint">{t.loading}</p>}
      {chosen && <hr />}
      <MenuItem title={t.model.all} onClick={() => show({ type: "models" })} />
      {chosen?.own_price && <MenuItem title={t.spend.price.change} onClick={() => show({ type: "price" })} />}
      {chosen && chosen.efforts.length > 0 && <Efforts levels={chosen.efforts} chosen={effort} />}
      {isRunning.value && <p class="hint">{t.mode.nextTask}</p>}
    </Menu>
  );
}

function Efforts({ levels, chosen }: { levels: Effort[]; chosen: Effort | null }): JSX.Element {
  const words = t.spend.effort;
  return (
    <>
      <hr />
      <p class="hint">{words.note}</p>
      <fieldset class="efforts" aria-label={words.menu}>
        {[null, ...levels].map((effort) => (
          <button
            type="button"
            class="small"
            key={effort}
            aria-pressed={effort === chosen}
            onClick={() => send({ type: "set_effort", effort })}
          >
            {effort ? words.name[effort] : words.auto}
          </button>
        ))}
      </fieldset>
    </>
  );
}

export function CeilingMenu({ state }: { state: AppState }): JSX.Element {
  const unit = ceilingUnit(state);
  const [choices, format] = unit === "tokens" ? [TOKEN_COUNTS, t.spend.tokens] : [COSTS, money];
  const chosen = allowanceIn(state)[unit];
  const words = t.spend.ceiling;
  return (
    <Menu name={words.menu} value={words.upTo(format(chosen))} look="chip" isNarrow>
      {choices.map((amount) => (
        <MenuItem
          key={amount}
          title={format(amount)}
          isChosen={amount === chosen}
          onClick={() => changeAllowance(state, { [unit]: amount })}
        />
      ))}
      <MenuItem title={words.other} onClick={() => show({ type: "ceiling" })} />
      <p class="hint">{isRunning.value ? words.noteRunning : words.note}</p>
      <ScopeNote />
    </Menu>
  );
}

export function ModeMenu({ state }: { state: AppState }): JSX.Element {
  const chosen = allowanceIn(state).mode;
  return (
    <Menu name={t.mode.menu} value={t.mode.name[chosen]} look="chip">
      {MODES.map((mode) => (
        <MenuItem
          key={mode}
          title={t.mode.name[mode]}
          about={t.mode.about[mode]}
          isChosen={mode === chosen}
          onClick={() => changeAllowance(state, { mode })}
        />
      ))}
      {isRunning.value && <p class="hint">{t.mode.atOnce}</p>}
      <ScopeNote />
    </Menu>
  );
}

function ScopeNote(): JSX.Element {
  return <p class="hint">{current.value ? t.mode.forThis : t.mode.forNew}</p>;
}
