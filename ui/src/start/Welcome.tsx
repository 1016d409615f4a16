import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Spinner } from "../parts/Icon";
import { Segments } from "../parts/Segments";
import type { AppState, Provider } from "../protocol";
import { LanguageChoice } from "../settings/Appearance";
import { ConnectForm } from "../settings/ConnectForm";
import { t } from "../words";
import { Steps } from "./Steps";

/** Shown while no provider is ready. */
export function Welcome({ state }: { state: AppState }): JSX.Element {
  const [chosen, choose] = useState<Provider | "other">("anthropic");
  const [wasShown, setShown] = useState(false);
  // The form must not flash past someone who has a saved key, nor vanish from under someone who is typing.
  if (!wasShown && (state.keyring === "unread" || state.keyring === "reading")) {
    return (
      <p class="status">
        <Spinner />
        {t.welcome.readingKeys}
      </p>
    );
  }
  if (!wasShown) setShown(true);
  const connection = state.connections.find(({ provider }) => provider === (chosen === "other" ? "openai" : chosen));
  return (
    <div class="welcome stack">
      <Steps current={0} />
      <h1>{t.welcome.title}</h1>
      <p class="lead">{t.welcome.lead}</p>
      <Segments name={t.connect.providers} labels={t.provider} chosen={chosen} onChoose={choose} />
      <p class="hint">{t.connect.about[chosen]}</p>
      {connection && (
        <ConnectForm
          key={chosen}
          connection={connection}
          keyring={state.keyring}
          server={chosen === "openai" ? "openai" : "typed"}
        />
      )}
      <div class="language">
        <LanguageChoice />
      </div>
    </div>
  );
}
