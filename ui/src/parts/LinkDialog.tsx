import type { JSX } from "preact";
import { openLink } from "../shell";
import { attempt } from "../store/app";
import { t } from "../words";
import { Dialog } from "./Dialog";

export function LinkDialog({ url, onClose }: { url: string; onClose: () => void }): JSX.Element {
  const open = (): void => {
    onClose();
    void attempt(openLink(url));
  };
  return (
    <Dialog title={t.link.title} onClose={onClose}>
      <p>{t.link.lead}</p>
      <pre class="code wrapped" tabIndex={0}>
        {url}
      </pre>
      <div class="buttons end">
        <button type="button" onClick={onClose}>
          {t.cancel}
        </button>
        <button type="button" class="primary" onClick={open}>
          {t.link.open}
        </button>
      </div>
    </Dialog>
  );
}
