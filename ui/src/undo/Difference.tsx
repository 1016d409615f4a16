import type { JSX } from "preact";
import { Grid } from "../files/DocumentView";
import { Pending } from "../parts/Pending";
import type { CellChange, Change, DiffLine, FileView } from "../protocol";
import { request } from "../shell";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { revealed, size } from "../words/format";

/** How a document's text marks one. */
const HEADING = /^#{1,9}( |$)/;
const SIGNS = { same: "", added: "+", removed: "−", gap: "⋯" };

export function Difference({ task, change }: { task: string; change: Change }): JSX.Element {
  if (change.from !== null) return <p class="hint">{t.undo.from(revealed(change.from))}</p>;
  if (change.subject === "rebuildable" || change.subject === "repository")
    return <p class="hint">{t.undo.listedWhole}</p>;
  return <Compared task={task} change={change} />;
}

function Compared({ task, change }: { task: string; change: Change }): JSX.Element {
  const loaded = useLoaded(() => request({ type: "compare", task, change: change.id }), [change]);
  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const { comparison } = loaded.value;
  if (comparison.type === "sides") {
    return (
      <div class="sides">
        <Side name={t.undo.before} view={comparison.before} />
        <Side name={t.undo.after} view={comparison.after} />
      </div>
    );
  }
  if (comparison.type === "cells") return <Cells changes={comparison.changes} omitted={comparison.omitted} />;
  const isProse = /\.(docx|pptx)$/i.test(change.path);
  if (comparison.lines.length === 0) {
    return (
      <p class="hint">{change.kind === "modified" && change.subject === "file" ? t.undo.sameText : t.undo.noText}</p>
    );
  }
  return (
    <>
      <div class={`code diff ${isProse ? "prose" : ""}`} tabIndex={0}>
        {comparison.lines.map((line, index) => (
          <Line key={index} line={line} isHeading={isProse && HEADING.test(line.parts[0]?.[1] ?? "")} />
        ))}
      </div>
      {comparison.omitted > 0 && <p class="hint">{t.undo.omitted(comparison.omitted)}</p>}
    </>
  );
}

function Cells({ changes, omitted }: { changes: CellChange[]; omitted: number }): JSX.Element {
  if (changes.length === 0) return <p class="hint">{t.documents.sameCells}</p>;
  const sides = (["before", "after"] as const).filter((side) => changes.some((change) => change[side] !== null));
  return (
    <>
      {[...new Set(changes.map(({ sheet }) => sheet))].map((sheet) => (
        <figure class="excerpt" key={sheet}>
          <figcaption dir="auto">{sheet}</figcaption>
          <Grid>
            <tr>
              <th scope="col">{t.documents.cell}</th>
              {sides.map((side) => (
                <th scope="col" key={side}>
                  {t.undo[side]}
                </th>
              ))}
            </tr>
            {changes
              .filter((change) => change.sheet === sheet)
              .map((change) => (
                <tr key={change.address}>
                  <th scope="row">{change.address}</th>
                  {sides.map((side) => (
                    <td key={side} dir="auto" class={change[side] === null ? "" : side}>
                      {change[side]}
                    </td>
                  ))}
                </tr>
              ))}
          </Grid>
        </figure>
      ))}
      {omitted > 0 && <p class="hint">{t.documents.moreCells(omitted)}</p>}
    </>
  );
}

export function Line({ line: { kind, parts }, isHeading }: { line: DiffLine; isHeading: boolean }): JSX.Element {
  const shown = parts.map(
    ([isChanged, text], index) => [isChanged, isHeading && index === 0 ? text.replace(HEADING, "") : text] as const,
  );
  return (
    <div class={`diff-line ${kind}`}>
      <span class="diff-sign">{SIGNS[kind]}</span>
      <span class={`wrapped ${isHeading ? "heading" : ""}`}>
        {shown.map(([isChanged, text], index) => (isChanged ? <mark key={index}>{text}</mark> : text))}
      </span>
    </div>
  );
}

function Side({ name, view }: { name: string; view: FileView | null }): JSX.Element | null {
  if (!view) return null;
  return (
    <figure class="excerpt">
      <figcaption>
        {name} · {size(view.size)}
      </figcaption>
      {view.type === "picture" && <img src={view.data_url} alt={name} />}
    </figure>
  );
}
