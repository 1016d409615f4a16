// Says beforehand what undo covers in the open folder.

import type { JSX } from "preact";
import { Dialog } from "../parts/Dialog";
import { remedies } from "../parts/remedies";
import { Remedies, Trouble } from "../parts/Trouble";
import type { Readiness, Uncovered } from "../protocol";
import { pickFolder, send, show } from "../store/app";
import { t } from "../words";
import { Path } from "./ChangeRow";

const words = t.undo.coverage;
const prepare = (): void => void send({ type: "prepare_undo", on: true });
const pause = (): void => void send({ type: "prepare_undo", on: false });
const explain = (): void => show({ type: "coverage" });

export function savingText({ done, total }: { done: number; total: number }): string {
  return total > 0 ? words.preparing(done, total) : words.counting;
}

export function CoverageLine({ readiness }: { readiness: Readiness }): JSX.Element {
  const line = (tone: string, text: string, label?: string, act?: () => void): JSX.Element => (
    <li class={tone}>
      {text}{" "}
      {label && (
        <button type="button" class="link" onClick={act}>
          {label}
        </button>
      )}
    </li>
  );
  switch (readiness.type) {
    case "preparing":
      return line("", savingText(readiness), t.cancel, pause);
    case "paused":
    case "vast":
      return line("", words.paused, words.prepare, prepare);
    case "failed":
      return line("bad", words.failed);
    case "ready": {
      const { files, uncovered } = readiness.coverage;
      if (uncovered.count > 0) return line("bad", words.uncovered(uncovered), t.details, explain);
      return line("good", words.all(files));
    }
  }
}

/** Above the task box, for what must be seen even with the side panel closed. */
export function CoverageNotice({
  readiness,
  showsPanel,
}: {
  readiness: Readiness;
  showsPanel: boolean;
}): JSX.Element | null {
  if (readiness.type === "vast") {
    return (
      <div class="card caution">
        <p>{words.vast}</p>
        <Remedies
          remedies={[
            { label: t.folder.choose, act: pickFolder },
            { label: words.useAnyway, act: prepare },
          ]}
        />
      </div>
    );
  }
  if (readiness.type === "failed") {
    return (
      <div class="card danger">
        <Trouble failure={readiness.failure} remedies={remedies(readiness.failure.problem, prepare)} />
      </div>
    );
  }
  return showsPanel ? null : (
    <ul class="protection inline">
      <CoverageLine readiness={readiness} />
    </ul>
  );
}

export function CoverageDialog({ readiness, onClose }: { readiness: Readiness; onClose: () => void }): JSX.Element {
  const coverage = readiness.type === "ready" ? readiness.coverage : null;
  return (
    <Dialog title={words.title} onClose={onClose}>
      <p>{coverage ? words.others(coverage.files) : words.counting}</p>
      {coverage && coverage.uncovered.count > 0 && (
        <div class="stack">
          <p>{words.protected}</p>
          <UncoveredFiles files={coverage.uncovered} />
          {coverage.uncovered.first.some(({ why }) => why === "no_room") && (
            <p class="hint">
              {words.noRoom}{" "}
              <button type="button" class="link" onClick={() => show({ type: "settings", part: "general" })}>
                {t.remedy.settings}
              </button>
            </p>
          )}
        </div>
      )}
    </Dialog>
  );
}

export function UncoveredFiles({ files: { count, first } }: { files: Uncovered }): JSX.Element {
  return (
    <div class="step-list steps" tabIndex={0}>
      {first.map(({ path, why }) => (
        <div class="step" key={path}>
          <Path path={path} />
          <small>{words.why[why]}</small>
        </div>
      ))}
      {count > first.length && <p class="hint">{t.undo.more(count - first.length)}</p>}
    </div>
  );
}
