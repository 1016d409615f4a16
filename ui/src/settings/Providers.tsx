import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Trouble } from "../parts/Trouble";
import type { AppState, Connection, Failure, KeyringState } from "../protocol";
import { request } from "../shell";
import { send } from "../store/app";
import { t } from "../words";
import { ConnectForm } from "./ConnectForm";
import { providerName } from "./providerNames";

export function Providers({ state }: { state: AppState }): JSX.Element {
  useEffect(() => void send({ type: "read_keyring" }), []);
  return (
    <section class="stack">
      <h3>{t.settings.providers}</h3>
      <div class="rows">
        {state.connections.map((connection) => (
          <ProviderRow key={connection.provider} connection={connection} keyring={state.keyring} />
        ))}
      </div>
    </section>
  );
}

function ProviderRow({ connection, keyring }: { connection: Connection; keyring: KeyringState }): JSX.Element {
  const { provider, key, ready, server } = connection;
  const [isEditing, setEditing] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);
  const disconnect = (): void => {
    request({ type: "disconnect", provider }).then(() => setFailure(null), setFailure);
  };
  return (
    <div class="stack provider">
      <div class="row">
        <div class="row-text">
          <strong>{provider === "openai" && !ready ? t.connect.openAiOrOther : providerName(connection)}</strong>
          <small class={ready ? "good" : ""}>
            {t.connect.state[key]}
            {ready && (provider === "openai" || provider === "local") && ` · ${server}`}
          </small>
        </div>
        {ready && key !== "environment" && !isEditing && (
          <button type="button" onClick={disconnect}>
            {t.connect.disconnect}
          </button>
        )}
        {key !== "environment" && (
          <button type="button" onClick={() => setEditing(!isEditing)}>
            {isEditing ? t.cancel : ready ? t.connect.change : t.connect.add}
          </button>
        )}
      </div>
      {failure && <Trouble failure={failure} />}
      {isEditing && <ConnectForm connection={connection} keyring={keyring} onConnected={() => setEditing(false)} />}
    </div>
  );
}
