import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { MenuItem } from "../parts/Menu";
import { remedies } from "../parts/remedies";
import { Trouble } from "../parts/Trouble";
import type { AppState, Connection, ModelOption, ModelRef } from "../protocol";
import { priceText } from "../spend/figures";
import { send } from "../store/app";
import { loadModels, models } from "../store/models";
import { t } from "../words";
import { providerName } from "./providerNames";

const PAGE = 40;

function facts(option: ModelOption): string {
  const context = option.context !== null && t.model.context(option.context);
  return [priceText(option), context, option.takes_pictures && t.model.pictures].filter(Boolean).join(" · ");
}

export function ModelDialog({ state, onClose }: { state: AppState; onClose: () => void }): JSX.Element {
  const [query, setQuery] = useState("");
  const providers = state.connections.filter(({ ready }) => ready);
  const choose = (model: ModelRef): void => {
    onClose();
    void send({ type: "set_model", model });
  };
  return (
    <Dialog title={t.model.title} onClose={onClose}>
      <input
        type="search"
        aria-label={t.model.search}
        placeholder={t.model.search}
        spellcheck={false}
        onInput={(event) => setQuery(event.currentTarget.value.trim())}
      />
      <div class="model-list">
        {providers.map((connection) => (
          <Offer
            key={connection.provider}
            connection={connection}
            query={query}
            chosen={state.model?.model}
            choose={choose}
          />
        ))}
      </div>
      <p class="hint">{t.model.priceNote}</p>
    </Dialog>
  );
}

interface OfferProps {
  connection: Connection;
  query: string;
  chosen: ModelRef | undefined;
  choose: (model: ModelRef) => void;
}

function Offer({ connection, query, chosen, choose }: OfferProps): JSX.Element {
  const { provider } = connection;
  const load = (): void => void loadModels(provider);
  useEffect(load, []);
  const loaded = models.value[provider];
  const listed = loaded && "value" in loaded ? loaded.value : [];
  const words = query.toLowerCase().split(/\s+/);
  const matches = listed.filter(({ name, model }) =>
    words.every((word) => `${name} ${model.id}`.toLowerCase().includes(word)),
  );
  const [most, setMost] = useState(PAGE);
  const isUnlisted =
    chosen?.provider === provider && listed.length > 0 && !listed.some(({ model }) => model.id === chosen.id);
  const isNewId = /^\S+$/.test(query) && !listed.some(({ model }) => model.id === query);
  return (
    <section>
      <h3>{providerName(connection)}</h3>
      {!loaded && <p class="hint">{t.loading}</p>}
      {loaded && "failure" in loaded && (
        <Trouble failure={loaded.failure} remedies={remedies(loaded.failure.problem, load)} />
      )}
      {isUnlisted && <p class="hint">{t.model.unlisted(chosen.id)}</p>}
      {matches.slice(0, most).map((option) => (
        <MenuItem
          key={option.model.id}
          title={option.preset ? `${t.model.preset[option.preset]}: ${option.name}` : option.name}
          about={facts(option)}
          isChosen={chosen?.provider === provider && chosen.id === option.model.id}
          onClick={() => choose(option.model)}
        />
      ))}
      {matches.length > most && <MenuItem title={t.model.showMore} onClick={() => setMost(most + PAGE)} />}
      {listed.length > 0 && matches.length === 0 && <p class="hint">{t.model.noMatch}</p>}
      {isNewId && <MenuItem title={t.model.useTyped(query)} onClick={() => choose({ provider, id: query })} />}
    </section>
  );
}
