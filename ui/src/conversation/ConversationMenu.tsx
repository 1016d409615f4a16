import type { JSX } from "preact";
import { ConfirmDialog } from "../parts/ConfirmDialog";
import { Dialog } from "../parts/Dialog";
import { Menu, MenuItem } from "../parts/Menu";
import { Trouble } from "../parts/Trouble";
import type { Conversation } from "../protocol";
import { request } from "../shell";
import { attempt, show } from "../store/app";
import { startTask } from "../store/conversations";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.manage;

interface DialogProps {
  conversation: Conversation;
  onClose: () => void;
}

export function ConversationMenu({ conversation }: { conversation: Conversation }): JSX.Element {
  const save = (format: "md" | "json"): void =>
    void attempt(import("../store/export").then((it) => it.exportConversation(conversation, format)));
  return (
    <Menu name={words.menu} value="" look="bare">
      <MenuItem title={words.rename} onClick={() => show({ type: "rename", conversation })} />
      <MenuItem title={t.skills.keep} onClick={() => startTask(t.skills.ask, [])} />
      <MenuItem title={words.markdown} onClick={() => save("md")} />
      <MenuItem title={words.json} onClick={() => save("json")} />
      <hr />
      <MenuItem title={words.delete} onClick={() => show({ type: "delete", conversation })} />
    </Menu>
  );
}

export function RenameDialog({ conversation, onClose }: DialogProps): JSX.Element {
  const { failure, run } = useWork();
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const title = String(new FormData(event.target as HTMLFormElement).get("title"));
    if (await run(request({ type: "rename_conversation", conversation: conversation.id, title }))) onClose();
  };
  return (
    <Dialog title={words.renameTitle} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <label>
          {words.name}
          <input name="title" dir="auto" required maxLength={60} defaultValue={conversation.title} />
        </label>
        {failure && <Trouble failure={failure} />}
        <div class="buttons end">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" class="primary">
            {words.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function DeleteDialog({ conversation, onClose }: DialogProps): JSX.Element {
  const act = (): Promise<unknown> => request({ type: "delete_conversation", conversation: conversation.id });
  return (
    <ConfirmDialog
      title={words.deleteTitle}
      lead={words.deleteLead}
      confirm={words.deleteConfirm}
      act={act}
      onClose={onClose}
    />
  );
}
