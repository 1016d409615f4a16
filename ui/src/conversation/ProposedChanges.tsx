import { Fragment, type JSX } from "preact";
import type { Proposal, ProposedFile } from "../protocol";
import { folderName } from "../store/app";
import { currentId } from "../store/conversations";
import { stage } from "../store/stage";
import type { Call } from "../store/transcript";
import { DiffLines } from "../undo/DiffLines";
import { FileCard } from "../undo/FileCard";
import { t } from "../words";
import { revealed } from "../words/format";
import { folderOf, nameOf } from "../words/paths";
import { kindsIn } from "../words/proposals";

const MOST_CARDS = 3;
const HAS_OWN_VIEW = /\.(xlsx|xlsm|docx|pptx|pdf|csv|tsv|png|jpe?g|webp|gif)$/i;

interface Written {
  path: string;
  replaces: boolean;
}

function lookAt(call: string, file: Written): void {
  stage({ type: "proposed", conversation: currentId.value ?? "", call, ...file });
}

/** The first files with a view of their own that a call would write. */
export function writtenDocuments({ action, proposal }: Call): Written[] {
  const of = (files: ProposedFile[] = [], replaces = false): Written[] => files.map(({ path }) => ({ path, replaces }));
  const all =
    action.type === "write"
      ? [{ path: action.path, replaces: action.replaces }]
      : [...of(proposal?.changed.first, true), ...of(proposal?.created.first)];
  return all.filter(({ path }) => HAS_OWN_VIEW.test(path)).slice(0, MOST_CARDS);
}

export function ProposedCards({ call, files }: { call: string; files: Written[] }): JSX.Element | null {
  if (files.length === 0) return null;
  return (
    <div class="file-cards">
      {files.map((file) => (
        <FileCard
          key={file.path}
          source={{ type: "proposed", path: file.path, conversation: currentId.value ?? "" }}
          version={call}
          kind={file.replaces ? "modified" : "created"}
          onClick={() => lookAt(call, file)}
        />
      ))}
    </div>
  );
}

/** What a script does to the folder, by kind. Deletions come first. While the call is `asking`, its files can be looked at. */
export function ProposedChanges({ proposal, asking }: { proposal: Proposal; asking?: string }): JSX.Element {
  return (
    <>
      {kindsIn(proposal).map(([kind, { count, first }]) => {
        const files =
          kind === "moved" ? first.toSorted((a, b) => folderOf(a.path).localeCompare(folderOf(b.path))) : first;
        const isWritten = kind === "changed" || kind === "created";
        return (
          <figure class={`excerpt proposed ${kind}`} key={kind}>
            <figcaption>{t.activity.proposed(kind, count)}</figcaption>
            <div class="step-list steps" tabIndex={0}>
              {files.map((file, index) => (
                <Fragment key={file.path}>
                  {kind === "moved" &&
                    (index === 0 || folderOf(file.path) !== folderOf(files[index - 1]?.path ?? "")) && (
                      <strong>
                        <bdi>{revealed(folderName(folderOf(file.path)))}</bdi>
                      </strong>
                    )}
                  {asking && isWritten && !file.path.endsWith("/") ? (
                    <button
                      type="button"
                      class="link"
                      onClick={() => lookAt(asking, { path: file.path, replaces: kind === "changed" })}
                    >
                      <Names file={file} />
                    </button>
                  ) : (
                    <Names file={file} isUnderItsFolder={kind === "moved"} />
                  )}
                  {file.lines.length > 0 && <DiffLines lines={file.lines} />}
                  {file.omitted > 0 && <p class="hint">{t.undo.omitted(file.omitted)}</p>}
                </Fragment>
              ))}
              {count > first.length && <p class="hint">{t.undo.more(count - first.length)}</p>}
            </div>
          </figure>
        );
      })}
    </>
  );
}

function Names({
  file: { from, path },
  isUnderItsFolder,
}: {
  file: ProposedFile;
  isUnderItsFolder?: boolean;
}): JSX.Element {
  if (from === null) return <bdi class="wrapped">{revealed(path)}</bdi>;
  return (
    <div class="old-and-new">
      <bdi class="wrapped">{revealed(from)}</bdi>
      <span>→</span>
      <bdi class="wrapped">{revealed(isUnderItsFolder ? nameOf(path) : path)}</bdi>
    </div>
  );
}
