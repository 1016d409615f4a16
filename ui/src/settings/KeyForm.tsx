import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Trouble } from "../parts/Trouble";
import type { Connection, Failure, Keep, KeyringState, Provider } from "../protocol";
import { openLink, request } from "../shell";
import { send } from "../store/app";
import { t } from "../words";

const KEY_PAGES: Partial<Record<Provider, string>> = {
  anthropic: "https://platform.claude.com/settings/keys",
  openrouter: "https://openrouter.ai/settings/keys",
  openai: "https://platform.openai.com/api-keys",
};

export interface ConnectProps {
  connection: Connection;
  keyring: KeyringState;
  onConnected?: () => void;
}

export function KeyForm({ connection, keyring, onConnected }: ConnectProps): JSX.Element {
  const { provider, server_editable: takesServer } = connection;
  const [key, setKey] = useState("");
  const [server, setServer] = useState(connection.server);
  const [isChecking, setChecking] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);

  const known = keyring === "locked" || keyring === "unavailable" ? (`keyring_${keyring}` as const) : null;
  const found = failure?.problem.type;
  const keyringProblem = found === "keyring_locked" || found === "keyring_unavailable" ? found : known;

  const submit = async (event: Event, keep: Keep): Promise<void> => {
    event.preventDefault();
    setChecking(true);
    setFailure(null);
    try {
      await request({ type: "connect", provider, key, server: takesServer ? server : null, keep });
      setKey("");
      onConnected?.();
    } catch (error) {
      setFailure(error as Failure);
    }
    setChecking(false);
  };
  const unlock = (): void => {
    setFailure(null);
    void send({ type: "read_keyring" });
  };

  const label = keyringProblem && (key || provider !== "openai") ? t.connect.untilQuit : t.connect.submit;
  return (
    <form class="stack" onSubmit={(event) => submit(event, keyringProblem ? "until_quit" : "in_keyring")}>
      {takesServer && (
        <label>
          {t.connect.server}
          <input name="server" spellcheck={false} value={server} onInput={(e) => setServer(e.currentTarget.value)} />
        </label>
      )}
      <label>
        {provider === "openrouter" ? t.connect.orPaste : t.connect.key}
        <input
          name="key"
          type="password"
          autocomplete="off"
          value={key}
          onInput={(e) => setKey(e.currentTarget.value)}
        />
      </label>
      <p class="hint">
        <button type="button" class="link" onClick={() => openLink(KEY_PAGES[provider] ?? "").catch(setFailure)}>
          {t.connect.getKey}
        </button>{" "}
        {provider === "openai" && t.connect.keyOptional}
      </p>
      {keyringProblem && (
        <div class="card caution slim">
          <p>{t.problem({ type: keyringProblem })}</p>
        </div>
      )}
      {failure && found !== keyringProblem && (
        <div class="card danger slim">
          <Trouble failure={failure} />
        </div>
      )}
      <div class="buttons">
        <button
          type="submit"
          class={provider === "openrouter" ? "" : "primary"}
          disabled={isChecking || (!key.trim() && provider !== "openai")}
        >
          {isChecking ? t.connect.checking : label}
        </button>
        {keyringProblem === "keyring_locked" && (
          <button type="button" onClick={unlock}>
            {t.connect.unlock}
          </button>
        )}
      </div>
      {!keyringProblem && <p class="hint">{t.connect.safe}</p>}
    </form>
  );
}
