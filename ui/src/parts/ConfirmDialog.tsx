import type { JSX } from "preact";
import { useWork } from "../store/useWork";
import { t } from "../words";
import { Dialog } from "./Dialog";
import { Trouble } from "./Trouble";

interface Props {
  title: string;
  lead: string;
  confirm: string;
  cancel?: string;
  act: () => Promise<unknown>;
  onClose: () => void;
}

/** For what can't be taken back, so the safe choice stands out. */
export function ConfirmDialog({ title, lead, confirm, cancel = t.cancel, act, onClose }: Props): JSX.Element {
  const { isBusy, failure, run } = useWork();
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{lead}</p>
      {failure && <Trouble failure={failure} />}
      <div class="buttons end">
        <button type="button" disabled={isBusy} onClick={async () => (await run(act())) && onClose()}>
          {confirm}
        </button>
        <button type="button" class="primary" onClick={onClose}>
          {cancel}
        </button>
      </div>
    </Dialog>
  );
}
