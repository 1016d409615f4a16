import type { JSX } from "preact";
import type { UnsureFolder } from "../protocol";
import { send } from "../store/app";
import { t } from "../words";
import { revealed } from "../words/format";

/** Neither answer stands out, since only the person knows. */
export function SameFolderQuestion({ folder }: { folder: UnsureFolder }): JSX.Element {
  const words = t.folder.unsure;
  return (
    <div class="card caution" role="alert">
      <h2>{words.title}</h2>
      <p class="wrapped">{words.lead(folder.conversations, revealed(folder.path))}</p>
      <div class="buttons">
        <button type="button" onClick={() => send({ type: "answer_same_folder", is_same: true })}>
          {words.same}
        </button>
        <button type="button" onClick={() => send({ type: "answer_same_folder", is_same: false })}>
          {words.other}
        </button>
      </div>
    </div>
  );
}
