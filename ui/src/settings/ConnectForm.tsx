import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Spinner } from "../parts/Icon";
import { Trouble } from "../parts/Trouble";
import type { Failure } from "../protocol";
import { openLink, request } from "../shell";
import { t } from "../words";
import { type ConnectProps, KeyForm } from "./KeyForm";
import { LocalServers } from "./LocalServers";

export function ConnectForm(props: ConnectProps): JSX.Element {
  const { provider } = props.connection;
  if (provider === "local") return <LocalServers onConnected={props.onConnected} />;
  return (
    <>
      {provider === "openrouter" && <SignIn {...props} />}
      <KeyForm {...props} />
    </>
  );
}

function SignIn({ keyring, onConnected }: ConnectProps): JSX.Element {
  const [stage, setStage] = useState<"idle" | "waiting" | Failure>("idle");
  const cancel = (): void => void request({ type: "cancel_sign_in" });
  useEffect(() => cancel, []);
  const signIn = async (): Promise<void> => {
    setStage("waiting");
    try {
      await openLink((await request({ type: "begin_sign_in" })).url);
      await request({
        type: "finish_sign_in",
        keep: keyring === "locked" || keyring === "unavailable" ? "until_quit" : "in_keyring",
      });
      setStage("idle");
      onConnected?.();
    } catch (failure) {
      setStage(failure as Failure);
    }
  };
  return (
    <div class="stack">
      {stage === "waiting" ? (
        <p class="status">
          <Spinner />
          {t.connect.signingIn}
          <button type="button" class="link" onClick={cancel}>
            {t.cancel}
          </button>
        </p>
      ) : (
        <div class="buttons">
          <button type="button" class="primary" onClick={signIn}>
            {t.connect.signIn}
          </button>
        </div>
      )}
      {typeof stage === "object" && (
        <div class="card danger slim">
          <Trouble failure={stage} />
        </div>
      )}
    </div>
  );
}
