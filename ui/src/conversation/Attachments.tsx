import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { Attachment } from "../protocol";
import { attachPasted } from "../store/drafts";
import { t } from "../words";
import { revealed } from "../words/format";

const words = t.documents.attach;

interface Props {
  attachments: Attachment[];
  onChange?: (attachments: Attachment[]) => void;
}

export function Attachments({ attachments, onChange }: Props): JSX.Element | null {
  if (attachments.length === 0) return null;
  return (
    <ul class="attachments" aria-label={words.list}>
      {attachments.map(({ path, copy }, index) => (
        <li key={`${copy} ${path}`} title={path}>
          <Icon name="file" />
          <bdi class="clipped">{revealed(path)}</bdi>
          {onChange && (
            <button
              type="button"
              class="bare"
              aria-label={words.remove(path)}
              onClick={() => onChange(attachments.toSpliced(index, 1))}
            >
              <Icon name="close" />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

/** Text wins, since spreadsheets copy their cells as a picture too. */
export async function attachFromPaste({ clipboardData }: ClipboardEvent): Promise<void> {
  if (!clipboardData || clipboardData.getData("text/plain")) return;
  for (const file of clipboardData.files) attachPasted(file.name, file);
  if (clipboardData.files.length > 0) return;
  // WebKitGTK leaves pictures out of the event.
  for (const item of await navigator.clipboard.read().catch(() => [])) {
    if (item.types.includes("image/png")) attachPasted(`${words.pasted}.png`, await item.getType("image/png"));
  }
}
