import type { JSX } from "preact";
import type { FolderRef } from "../protocol";
import { send } from "../store/app";
import { t } from "../words";

export function WebFolders({ folders }: { folders: FolderRef[] }): JSX.Element {
  return (
    <section class="stack web-folders">
      <h3>{t.web.listTitle}</h3>
      {folders.length === 0 ? (
        <p class="hint">{t.web.none}</p>
      ) : (
        <div class="rows">
          {folders.map(({ path, name }) => (
            <div class="row" key={path}>
              <div class="row-text">
                <strong>{name}</strong>
                <small>{path}</small>
              </div>
              <button type="button" onClick={() => send({ type: "revoke_web", folder: path })}>
                {t.web.revoke}
              </button>
            </div>
          ))}
        </div>
      )}
    </section>
  );
}
