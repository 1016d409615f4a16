import type { JSX } from "preact";
import { ConfirmDialog } from "../parts/ConfirmDialog";
import { request } from "../shell";
import { trouble } from "../store/app";
import { storeVersion } from "../store/changes";
import { t } from "../words";

export function NewStoreDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const setAside = async (): Promise<void> => {
    await request({ type: "set_undo_aside" });
    trouble.value = null;
    storeVersion.value += 1;
  };
  return <ConfirmDialog {...t.undo.newStore} act={setAside} onClose={onClose} />;
}
