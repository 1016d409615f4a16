import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Spinner } from "../parts/Icon";
import { Trouble } from "../parts/Trouble";
import { openLink, request } from "../shell";
import { useWork } from "../store/useWork";
import { t } from "../words";

export function ToolSignIn({ name }: { name: string }): JSX.Element {
  const { isBusy, failure, run } = useWork();
  const isWaiting = useRef(false);
  const cancel = (): void => void (isWaiting.current && request({ type: "cancel_sign_in" }));
  useEffect(() => cancel, []);
  const signIn = async (): Promise<void> => {
    isWaiting.current = true;
    try {
      await openLink((await request({ type: "begin_tool_sign_in", name })).url);
      await request({ type: "finish_tool_sign_in" });
    } finally {
      isWaiting.current = false;
    }
  };
  return (
    <>
      {isBusy ? (
        <p class="status">
          <Spinner />
          {t.connect.signingIn}
          <button type="button" class="link" onClick={cancel}>
            {t.cancel}
          </button>
        </p>
      ) : (
        <div class="buttons">
          <button type="button" class="primary" onClick={() => run(signIn())}>
            {t.tools.signIn}
          </button>
        </div>
      )}
      {failure && <Trouble failure={failure} />}
    </>
  );
}
