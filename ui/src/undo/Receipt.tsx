import type { JSX } from "preact";
import { madePages } from "../files/Preview";
import { remedies } from "../parts/remedies";
import { Trouble } from "../parts/Trouble";
import type { Change, Changes } from "../protocol";
import { askToRestore, useChanges } from "../store/changes";
import { isRunning } from "../store/conversations";
import { preview, review } from "../store/panel";
import { stage } from "../store/stage";
import { t } from "../words";
import { ChangeRow, MovesRows, RestoreButton } from "./ChangeRow";
import { FileCard } from "./FileCard";
import { headline, movesIn } from "./headline";

const MOST_ROWS = 5;
const MOST_CARDS = 3;

interface Props {
  task: string;
  /** Its cost and time. */
  figures: string;
  /** What the model handed in, or `null`. */
  result: unknown;
  /** Shown when the task changed nothing and has no result. */
  otherwise: JSX.Element | null;
}

export function Receipt({ task, figures, result, otherwise }: Props): JSX.Element | null {
  const loaded = useChanges(task, MOST_ROWS + MOST_CARDS, { type: "unmoved" });
  if (!loaded) return <div class="awaited-receipt" hidden />;
  if ("failure" in loaded) {
    return (
      <div class="card danger">
        <Trouble failure={loaded.failure} remedies={remedies(loaded.failure.problem)} />
      </div>
    );
  }
  const changes = loaded.value;
  const { total, list, expired } = changes;
  const [page] = madePages(list);
  const [made, moved] = [expired ? [] : changes.made, movesIn(changes)];
  const rows = list.filter(({ id }) => !made.some((card) => card.id === id)).slice(0, MOST_ROWS);
  const more = total - moved - made.length - rows.length;
  const open = (change: Change): void => (expired ? review(task) : stage({ type: "change", task, change }));
  const openMoves = (): void => stage({ type: "moves", task });
  const reviewAll = (): void => (moved === total ? openMoves() : total === 1 && list[0] ? open(list[0]) : review(task));
  if (total === 0 && changes.earlier === 0 && result === null) return otherwise;
  return (
    <div class="card receipt">
      <div class="card-head">
        <h2>{headline(changes)}</h2>
        <small>{figures}</small>
        <div class="buttons">
          {total > 0 && (
            <button type="button" onClick={reviewAll}>
              {t.undo.review}
            </button>
          )}
          {page && (
            <button type="button" onClick={() => preview({ type: "page", path: page })}>
              {t.commands.preview.tab}
            </button>
          )}
          <RestoreButtons task={task} changes={changes} />
        </div>
      </div>
      {made.length > 0 && (
        <div class="file-cards">
          {made.map((change) => (
            <FileCard
              key={change.id}
              source={{ type: "copy", path: change.path, task, change: change.id, is_after: true }}
              version={`${change.size} ${figures}`}
              kind={change.kind}
              isUndone={change.undone}
              onClick={() => open(change)}
            />
          ))}
        </div>
      )}
      {total > made.length && (
        <div class="change-rows">
          {rows.map((change) => (
            <ChangeRow key={change.id} change={change} reassures={!expired} onClick={() => open(change)} />
          ))}
          {moved > 0 && <MovesRows task={task} changes={changes} onClick={openMoves} />}
          {more > 0 && (
            <button type="button" class="bare change-row" onClick={() => review(task)}>
              <small>{t.undo.more(more)}</small>
            </button>
          )}
        </div>
      )}
      <EarlierVersions task={task} changes={changes} />
      {result !== null && <Result result={result} />}
      {expired && <p class="hint">{t.undo.expired}</p>}
    </div>
  );
}

/** A file that was saved by hand in the middle of a task is undone one version at a time. */
function EarlierVersions({ task, changes }: { task: string; changes: Changes }): JSX.Element | null {
  const { earlier, total, undone, unrestorable, expired } = changes;
  if (earlier === 0 || expired) return null;
  return (
    <p class="hint">
      {t.undo.earlier(earlier)}{" "}
      {undone + unrestorable >= total && (
        <button type="button" class="link" disabled={isRunning.value} onClick={() => askToRestore(task, "undo")}>
          {t.undo.goFurther}
        </button>
      )}
    </p>
  );
}

/** The model's own account, apart from what was found on disk. */
function Result({ result }: { result: unknown }): JSX.Element {
  const { summary, confidence, changed_files: files } = result as Record<string, unknown>;
  if (typeof summary !== "string" || typeof confidence !== "number" || !Array.isArray(files)) {
    return (
      <pre class="code wrapped" tabIndex={0}>
        {JSON.stringify(result, null, 2)}
      </pre>
    );
  }
  return (
    <div class="result">
      <p class="wrapped" dir="auto">
        {summary}
      </p>
      {files.length > 0 && <p class="hint clipped">{t.task.claimed(files.join(", "))}</p>}
      <p class="hint">{t.task.confidence(confidence)}</p>
    </div>
  );
}

export function RestoreButtons({ task, changes }: { task: string; changes: Changes }): JSX.Element | null {
  const { total, undone, unrestorable, expired } = changes;
  if (expired) return null;
  return (
    <>
      {undone > 0 && <RestoreButton task={task} direction="redo" />}
      {undone + unrestorable < total && <RestoreButton task={task} direction="undo" />}
    </>
  );
}
