import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { Pending } from "../parts/Pending";
import { isPicture, Thumbnail } from "../parts/Thumbnail";
import type { Change } from "../protocol";
import { folderName } from "../store/app";
import { askToRestore, useChanges } from "../store/changes";
import { isRunning } from "../store/conversations";
import { stage } from "../store/stage";
import { movesLine } from "../undo/headline";
import { t } from "../words";
import { number, revealed } from "../words/format";
import { byName, folderOf, nameOf } from "../words/paths";

const PAGE = 200;

/** A task's moves and renames, by the folder that the files are in now. */
export function Moves({ task }: { task: string }): JSX.Element {
  const loaded = useChanges(task, 0);
  if (!loaded || "failure" in loaded) {
    return (
      <div class="stage-note">
        <Pending loaded={loaded} />
      </div>
    );
  }
  const { destinations } = loaded.value;
  return (
    <>
      <div class="stage-tools">
        <p class="summary">{movesLine(loaded.value)}</p>
      </div>
      <div class="stage-body moves">
        {destinations.map(([folder, count], index) => (
          <Destination
            key={folder}
            task={task}
            folder={folder}
            count={count}
            startsOpen={index === 0 && (destinations.length === 1 || count <= 12)}
          />
        ))}
      </div>
    </>
  );
}

function Destination({
  task,
  folder,
  count,
  startsOpen,
}: {
  task: string;
  folder: string;
  count: number;
  startsOpen: boolean;
}): JSX.Element {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <section class="card slim">
      <button type="button" class="bare change-row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={isOpen ? "down" : "right"} />
        <strong class="clipped">
          <bdi>{revealed(folderName(folder))}</bdi>
        </strong>
        <small>{number(count)}</small>
      </button>
      {isOpen && <Arrivals task={task} folder={folder} count={count} />}
    </section>
  );
}

function Arrivals({ task, folder, count }: { task: string; folder: string; count: number }): JSX.Element {
  const [most, setMost] = useState(PAGE);
  const loaded = useChanges(task, most, { type: "moved_into", folder });
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  return (
    <>
      {loaded.value.list
        .toSorted((a, b) => byName(a.path, b.path))
        .map((change) => (
          <Move key={change.id} task={task} change={change} />
        ))}
      {count > most && (
        <button type="button" class="small" onClick={() => setMost(most + PAGE)}>
          {t.undo.showMore(count - most)}
        </button>
      )}
    </>
  );
}

/** Only what differs from the new path. */
function oldName(old: string, path: string): string {
  if (folderOf(old) === folderOf(path)) return nameOf(old);
  return nameOf(old) === nameOf(path) ? `${folderName(folderOf(old))}/` : old;
}

function Move({ task, change: { id, path, from, undone, subject } }: { task: string; change: Change }): JSX.Element {
  const [old, direction] = [from ?? "", undone ? "redo" : "undo"] as const;
  const now = undone ? old : path;
  return (
    <div class={`move ${undone ? "undone" : ""}`}>
      <button
        type="button"
        class="bare old-and-new"
        disabled={subject !== "file"}
        onClick={() => stage({ type: "file", path: now })}
      >
        <bdi class="wrapped">{revealed(oldName(old, path))}</bdi>
        <span>→</span>
        <span class="path">
          {isPicture(path) && <Thumbnail source={{ type: "file", path: now }} />}
          <bdi class="wrapped">{revealed(nameOf(path))}</bdi>
        </span>
      </button>
      <button
        type="button"
        class="bare"
        disabled={isRunning.value}
        aria-label={`${t.undo.actionOnOne[direction]}: ${nameOf(path)}`}
        title={t.undo.actionOnOne[direction]}
        onClick={() => askToRestore(task, direction, id)}
      >
        <Icon name={direction} />
      </button>
    </div>
  );
}
