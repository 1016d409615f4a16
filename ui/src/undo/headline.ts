// A task's changes in one line.

import type { Changes } from "../protocol";
import { t } from "../words";
import { listed } from "../words/format";

export const movesIn = ({ destinations }: Changes): number => destinations.reduce((sum, [, count]) => sum + count, 0);

export function movesLine(changes: Changes): string {
  const moved = movesIn(changes);
  return changes.renamed === moved ? t.undo.did.renamed(moved) : t.undo.did.moved(moved, changes.destinations.length);
}

export function headline(changes: Changes): string {
  const { total, undone, unrestorable, created, deleted } = changes;
  if (total === 0) return t.undo.nothingChanged;
  if (undone > 0)
    return undone === total && unrestorable === 0 ? t.undo.undoneAll(undone) : t.undo.undoneSome(undone, total);
  const moved = movesIn(changes);
  const changed = total - created - deleted - moved;
  return listed([
    [created, t.undo.did.created(created)],
    [changed, t.undo.changed(changed)],
    [moved, movesLine(changes)],
    [deleted, t.undo.did.deleted(deleted)],
  ]);
}
