import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { Change, Direction } from "../protocol";
import { askToRestore } from "../store/changes";
import { isRunning } from "../store/conversations";
import { t } from "../words";
import { LOCALE, revealed, size } from "../words/format";

interface RowProps {
  change: Change;
  /** Says of a deleted file that it can come back. */
  reassures?: boolean;
  isOpen?: boolean;
  onClick: () => void;
}

export function ChangeRow({ change, reassures = false, isOpen, onClick }: RowProps): JSX.Element {
  return (
    <button
      type="button"
      class={`bare change-row ${change.undone && change.restorable ? "undone" : ""}`}
      title={change.path}
      aria-expanded={isOpen}
      onClick={onClick}
    >
      <span class={`kind ${change.kind}`}>{t.undo.kind[change.kind]}</span>
      <Path path={change.path} />
      <small>{fact(change, reassures)}</small>
    </button>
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
