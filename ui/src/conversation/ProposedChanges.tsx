import { Fragment, type JSX } from "preact";
import type { Proposal, ProposedFile } from "../protocol";
import { Line } from "../undo/Difference";
import { t } from "../words";
import { revealed } from "../words/format";
import { kindsIn } from "../words/proposals";

/** What a script does to the folder, by kind. Deletions come first. */
export function ProposedChanges({ proposal }: { proposal: Proposal }): JSX.Element {
  return (
    <>
      {kindsIn(proposal).map(([kind, { count, first }]) => (
        <figure class={`excerpt proposed ${kind}`} key={kind}>
          <figcaption>{t.activity.proposed(kind, count)}</figcaption>
          <div class="step-list steps" tabIndex={0}>
            {first.map((file) => (
              <Fragment key={file.path}>
                <Names file={file} />
                {file.lines.length > 0 && (
                  <div class="code diff">
                    {file.lines.map((line, index) => (
                      <Line key={index} line={line} isHeading={false} />
                    ))}
                  </div>
                )}
                {file.omitted > 0 && <p class="hint">{t.undo.omitted(file.omitted)}</p>}
              </Fragment>
            ))}
            {count > first.length && <p class="hint">{t.undo.more(count - first.length)}</p>}
          </div>
        </figure>
      ))}
    </>
  );
}

function Names({ file: { from, path } }: { file: ProposedFile }): JSX.Element {
  if (from === null) return <bdi class="wrapped">{revealed(path)}</bdi>;
  return (
    <div class="old-and-new">
      <bdi class="wrapped">{revealed(from)}</bdi>
      <span>→</span>
      <bdi class="wrapped">{revealed(path)}</bdi>
    </div>
  );
}
