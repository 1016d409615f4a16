import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { FileButtons } from "../files/Opening";
import { Icon } from "../parts/Icon";
import { Pending } from "../parts/Pending";
import { Segments } from "../parts/Segments";
import { Stepper } from "../parts/Stepper";
import type { Change, Source } from "../protocol";
import { request } from "../shell";
import { useChanges } from "../store/changes";
import { isRunning, stopTask, transcript } from "../store/conversations";
import { fileChanges } from "../store/files";
import { useLoaded } from "../store/loading";
import { fitsTwo } from "../store/panel";
import { closeStage, leaveStage, type Staged, stage } from "../store/stage";
import { Path, RestoreButton } from "../undo/ChangeRow";
import { t } from "../words";
import { Divider } from "./Divider";
import { ExhibitView } from "./ExhibitView";
import { Moves } from "./Moves";
import "../styles/stage.css";

const words = t.stage;
const MOST_STEPPED = 1000;

export function Stage({ staged }: { staged: Staged }): JSX.Element {
  const root = useRef<HTMLElement>(null);
  useEffect(() => root.current?.focus(), []);
  return (
    <section
      class="stage"
      ref={root}
      tabIndex={-1}
      aria-label={words.label}
      onKeyDown={({ key }) => key === "Escape" && leaveStage()}
    >
      <Divider />
      {staged.type === "file" && <StagedFile key={staged.path} path={staged.path} />}
      {staged.type === "change" && <StagedChange task={staged.task} chosen={staged.change} />}
      {staged.type === "proposed" && <StagedProposal {...staged} />}
      {staged.type === "moves" && (
        <>
          <Head title={t.undo.tab} />
          <Moves key={staged.task} task={staged.task} />
        </>
      )}
    </section>
  );
}

function Head({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <header class="stage-head">
      <button type="button" class="bare" aria-label={words.back} title={words.back} onClick={leaveStage}>
        <Icon name="back" />
      </button>
      <h2 title={title}>
        <Path path={title} />
      </h2>
      {children}
      {isRunning.value && !fitsTwo.value && (
        <button type="button" class="small" onClick={stopTask}>
          {t.task.stop}
        </button>
      )}
    </header>
  );
}

function StagedFile({ path }: { path: string }): JSX.Element {
  const loaded = useLoaded(() => request({ type: "file_version", path }), [fileChanges.value]);
  return (
    <>
      <Head title={path}>
        <FileButtons path={path} />
      </Head>
      {loaded && "value" in loaded ? (
        <ExhibitView showing={{ source: { type: "file", path }, before: null, version: loaded.value.version }} />
      ) : (
        <div class="stage-note">
          <Pending loaded={loaded} />
        </div>
      )}
    </>
  );
}

function StagedChange({ task, chosen }: { task: string; chosen: Change }): JSX.Element {
  const loaded = useChanges(task, MOST_STEPPED, { type: "unmoved" });
  const all = loaded && "value" in loaded ? loaded.value.list : [];
  const index = all.findIndex(({ path }) => path === chosen.path);
  const change = all[index] ?? chosen;
  const { id, path, kind, subject, undone } = change;
  const goTo = (other?: Change): (() => void) | undefined =>
    other && (() => stage({ type: "change", task, change: other }));
  const copy = (is_after: boolean): Source => ({ type: "copy", path, task, change: id, is_after });
  const isThere = kind === "modified" || (kind === "deleted") === undone;
  return (
    <>
      <Head title={path}>
        <span class={`kind ${kind}`}>{undone ? t.undo.undone : t.undo.kind[kind]}</span>
        {all.length > 1 && index >= 0 && (
          <Stepper
            text={words.place(index + 1, all.length)}
            back={{ name: words.earlierFile, act: goTo(all[index - 1]) }}
            on={{ name: words.laterFile, act: goTo(all[index + 1]) }}
          />
        )}
        <div class="buttons">
          {isThere && subject === "file" && <FileButtons path={path} />}
          {change.restorable && <RestoreButton task={task} direction={undone ? "redo" : "undo"} only={id} />}
        </div>
      </Head>
      {subject === "file" || subject === "link" ? (
        <Versions
          key={path}
          before={kind === "created" ? null : copy(false)}
          after={kind === "deleted" ? null : copy(true)}
          version={`${change.size} ${task === transcript.value.task && transcript.value.calls}`}
        />
      ) : (
        <p class="stage-note hint">{subject === "folder" ? t.undo.noText : t.undo.listedWhole}</p>
      )}
    </>
  );
}

function StagedProposal({ conversation, call, path, replaces }: Extract<Staged, { type: "proposed" }>): JSX.Element {
  const last = transcript.value.items.findLast((item) => item.type === "calls");
  const isOpen = last?.calls.some(({ id, result }) => id === call && result === null);
  useEffect(() => void (isOpen || closeStage()), [isOpen]);
  return (
    <>
      <Head title={path}>
        <span class="kind modified">{words.proposed}</span>
      </Head>
      <Versions
        key={path}
        before={replaces ? { type: "file", path } : null}
        after={{ type: "proposed", path, conversation }}
        version={call}
      />
    </>
  );
}

/** What changed, or either version whole. */
function Versions({
  before,
  after,
  version,
}: {
  before: Source | null;
  after: Source | null;
  version: string;
}): JSX.Element | null {
  const [view, setView] = useState<keyof typeof words.view>("changes");
  const source = view === "before" ? before : (after ?? before);
  return (
    source && (
      <>
        {before && after && (
          <div class="versions">
            <Segments name={words.version} labels={words.view} chosen={view} onChoose={setView} />
          </div>
        )}
        <ExhibitView key={view} showing={{ source, before: view === "changes" && after ? before : null, version }} />
      </>
    )
  );
}
