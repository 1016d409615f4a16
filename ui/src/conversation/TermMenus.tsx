// The menus of the task box: the terms under which the next task runs.

import type { JSX } from "preact";
import { Menu, MenuItem } from "../parts/Menu";
import type { AppState, Mode, ModelOption } from "../protocol";
import { price } from "../settings/ModelDialog";
import { send, show } from "../store/app";
import { isRunning } from "../store/conversations";
import { loadModels, models } from "../store/models";
import { t } from "../words";

const MODES: Mode[] = ["auto", "ask", "read-only"];

const shortName = ({ preset, name }: ModelOption): string => (preset ? t.model.preset[preset] : name);

export function ModelMenu({ state: { model: chosen } }: { state: AppState }): JSX.Element {
  const provider = chosen?.model.provider;
  const loaded = provider && models.value[provider];
  const listed = loaded && "value" in loaded ? loaded.value : [];
  const presets = listed.filter(({ preset }) => preset !== null);
  const others = chosen && !presets.some(({ model }) => model.id === chosen.model.id) ? [chosen] : [];
  return (
    <Menu
      name={t.model.menu}
      value={chosen ? shortName(chosen) : t.model.none}
      look="chip"
      onOpen={() => provider && loadModels(provider)}
    >
      {[...presets, ...others].map((option) => (
        <MenuItem
          key={option.model.id}
          title={shortName(option)}
          about={option.preset ? `${option.name} · ${price(option)}` : price(option)}
          isChosen={option.model.id === chosen?.model.id}
          onClick={() => send({ type: "set_model", model: option.model })}
        />
      ))}
      {provider && !loaded && <p class="hint">{t.loading}</p>}
      {chosen && <hr />}
      <MenuItem title={t.model.all} onClick={() => show({ type: "models" })} />
      <NextTaskNote />
    </Menu>
  );
}

export function ModeMenu({ mode: chosen }: { mode: Mode }): JSX.Element {
  return (
    <Menu name={t.mode.menu} value={t.mode.name[chosen]} look="chip">
      {MODES.map((mode) => (
        <MenuItem
          key={mode}
          title={t.mode.name[mode]}
          about={t.mode.about[mode]}
          isChosen={mode === chosen}
          onClick={() => send({ type: "set_mode", mode })}
        />
      ))}
      <NextTaskNote />
    </Menu>
  );
}

function NextTaskNote(): JSX.Element | null {
  return isRunning.value ? <p class="hint">{t.mode.nextTask}</p> : null;
}
