import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { Change, Changes, Direction } from "../protocol";
import { folderName } from "../store/app";
import { askToRestore, useChanges } from "../store/changes";
import { isRunning } from "../store/conversations";
import { t } from "../words";
import { LOCALE, revealed, size } from "../words/format";
import { movesIn } from "./headline";

interface RowProps {
  change: Change;
  /** Says of a deleted file that it can come back. */
  reassures?: boolean;
  onClick: () => void;
}

export function ChangeRow({ change, reassures = false, onClick }: RowProps): JSX.Element {
  return (
    <button
      type="button"
      class={`bare change-row ${change.undone && change.restorable ? "undone" : ""}`}
      title={change.path}
      onClick={onClick}
    >
      <span class={`kind ${change.kind}`}>{t.undo.kind[change.kind]}</span>
      <Path path={change.path} />
      <small>{fact(change, reassures)}</small>
    </button>
  );
}

const MOST_DESTINATIONS = 3;

/** The folders that got the most files. */
export function MovesRows({
  task,
  changes,
  onClick,
}: {
  task: string;
  changes: Changes;
  onClick: () => void;
}): JSX.Element {
  const all = changes.destinations.toSorted((a, b) => b[1] - a[1]);
  const isRenaming = changes.renamed === movesIn(changes);
  if (isRenaming && all.length === 1 && all[0]) return <Renames task={task} folder={all[0][0]} onClick={onClick} />;
  return (
    <>
      {all.slice(0, MOST_DESTINATIONS).map(([folder, count]) => (
        <button type="button" class="bare change-row" key={folder} onClick={onClick}>
          <span class="kind">{isRenaming ? t.undo.renamed : t.undo.kind.moved}</span>
          <Path path={folderName(folder)} />
          <small>{t.undo.files(count)}</small>
        </button>
      ))}
      {all.length > MOST_DESTINATIONS && (
        <button type="button" class="bare change-row" onClick={onClick}>
          <small>{t.undo.moreFolders(all.length - MOST_DESTINATIONS)}</small>
        </button>
      )}
    </>
  );
}

/** The first few, with their old names. */
function Renames({ task, folder, onClick }: { task: string; folder: string; onClick: () => void }): JSX.Element {
  const loaded = useChanges(task, MOST_DESTINATIONS, { type: "moved_into", folder });
  const { list = [], renamed = 0 } = loaded && "value" in loaded ? loaded.value : {};
  return (
    <>
      {list.map(({ id, from, path, undone }) => (
        <button type="button" class={`bare change-row ${undone ? "undone" : ""}`} key={id} onClick={onClick}>
          <span class="kind">{t.undo.renamed}</span>
          <bdi class="clipped">{revealed(`${from?.split("/").at(-1)} → ${path.split("/").at(-1)}`)}</bdi>
        </button>
      ))}
      {renamed > list.length && (
        <button type="button" class="bare change-row" onClick={onClick}>
          <small>{t.undo.more(renamed - list.length)}</small>
        </button>
      )}
    </>
  );
}

/** Gives up the folders before the name where room is short. */
export function Path({ path }: { path: string }): JSX.Element {
  const cut = path.lastIndexOf("/") + 1;
  return (
    <span class="path">
      {cut > 0 && <bdi class="clipped path-folders">{revealed(path.slice(0, cut))}</bdi>}
      <bdi class="clipped path-name">{revealed(path.slice(cut))}</bdi>
    </span>
  );
}

function fact(change: Change, reassures: boolean): string {
  if (!change.restorable) return t.undo.unrestorable;
  if (change.undone) return t.undo.undone.toLocaleLowerCase(LOCALE);
  if (change.lines) return `+${change.lines[0]} −${change.lines[1]}`;
  if (change.kind === "deleted" && reassures) return t.undo.restorable;
  return change.size === null ? t.undo.subject[change.subject] : size(change.size);
}

interface ButtonProps {
  task: string;
  direction: Direction;
  only?: number;
}

export function RestoreButton({ task, direction, only }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={only === undefined ? "" : "small"}
      disabled={isRunning.value}
      title={isRunning.value ? t.undo.stopFirst : undefined}
      onClick={() => askToRestore(task, direction, only)}
    >
      <Icon name={direction} />
      {(only === undefined ? t.undo.action : t.undo.actionOnOne)[direction]}
    </button>
  );
}
