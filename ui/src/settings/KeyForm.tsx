import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Trouble } from "../parts/Trouble";
import type { Connection, Failure, Keep, KeyringState, Provider } from "../protocol";
import { openLink, request } from "../shell";
import { send } from "../store/app";
import { t } from "../words";
import { OPENAI_SERVER } from "./providerNames";

const ADDRESS_PATTERN = "https://…/v1";

const KEY_PAGES: Partial<Record<Provider, string>> = {
  anthropic: "https://platform.claude.com/settings/keys",
  openrouter: "https://openrouter.ai/settings/keys",
  openai: "https://platform.openai.com/api-keys",
};

export interface ConnectProps {
  connection: Connection;
  keyring: KeyringState;
  /** Whether the provider `openai` means OpenAI itself, or an address that is still to be typed. */
  server?: "openai" | "typed";
  onConnected?: () => void;
}

export function KeyForm({ connection, keyring, server: meant, onConnected }: ConnectProps): JSX.Element {
  const { provider, server_editable: takesServer } = connection;
  const [key, setKey] = useState("");
  const [server, setServer] = useState(() => {
    if (meant === "openai") return OPENAI_SERVER;
    return meant === "typed" && connection.server === OPENAI_SERVER ? "" : connection.server;
  });
  // Null until Anthropic asks for one.
  const [workspace, setWorkspace] = useState<string | null>(null);
  const mayLackKey = provider === "openai" && meant !== "openai";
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
      await request({
        type: "connect",
        provider,
        key,
        server: takesServer ? server : null,
        workspace: workspace ?? undefined,
        keep,
      });
      setKey("");
      onConnected?.();
    } catch (error) {
      setFailure(error as Failure);
      if ((error as Failure).problem.type === "needs_workspace") setWorkspace(workspace ?? "");
    }
    setChecking(false);
  };
  const unlock = (): void => {
    setFailure(null);
    void send({ type: "read_keyring" });
  };

  const label = keyringProblem && (key || !mayLackKey) ? t.connect.untilQuit : t.connect.submit;
  return (
    <form class="stack" onSubmit={(event) => submit(event, keyringProblem ? "until_quit" : "in_keyring")}>
      {takesServer && meant !== "openai" && (
        <label>
          {t.connect.server}
          <input
            name="server"
            required
            placeholder={ADDRESS_PATTERN}
            spellcheck={false}
            value={server}
            onInput={(e) => setServer(e.currentTarget.value)}
          />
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
        {mayLackKey && t.connect.keyOptional}
        {provider === "anthropic" && meant === undefined && workspace === null && (
          <button type="button" class="link" onClick={() => setWorkspace("")}>
            {t.connect.workspace}…
          </button>
        )}
      </p>
      {workspace !== null && (
        <label>
          {t.connect.workspace}
          <input
            name="workspace"
            spellcheck={false}
            value={workspace}
            onInput={(e) => setWorkspace(e.currentTarget.value)}
          />
        </label>
      )}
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
          disabled={isChecking || (!key.trim() && !mayLackKey)}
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
