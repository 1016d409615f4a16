import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Exhibit, Showing, Source } from "../../protocol";
import { t } from "../../words";
import { Page } from "./Page";
import { pageName } from "./Pages";

const words = t.stage;
const AT_ONCE = 8;
const SIDE = 1000;

/** The pages or slides that differ, before and after. */
export function PagePairs({
  showing,
  kind,
  pairs,
}: Extract<Exhibit, { type: "page_pairs" }> & { showing: Showing }): JSX.Element {
  const [most, setMost] = useState(AT_ONCE);
  if (pairs.length === 0) return <p class="stage-note hint">{words.looksTheSame}</p>;
  const added = pairs.filter(([before]) => before === null).length;
  const removed = pairs.filter(([, after]) => after === null).length;
  const side = (label: string, source: Source | null, number: number | null, tone: string): JSX.Element =>
    source && number !== null ? (
      <figure class={tone}>
        <figcaption>{`${label} · ${pageName(kind, number)}`}</figcaption>
        <Page
          showing={{ source, before: null, version: showing.version }}
          number={number}
          name={`${label}, ${pageName(kind, number)}`}
          side={SIDE}
          wait={0}
        />
      </figure>
    ) : (
      <div />
    );
  return (
    <>
      <div class="stage-tools">
        <p class="summary">
          {words.pages(kind === "deck", { changed: pairs.length - added - removed, added, removed })}
        </p>
      </div>
      <div class="stage-body" tabIndex={0}>
        {pairs.slice(0, most).map(([before, after]) => (
          <div class="pair" key={`${before} ${after}`}>
            {side(
              after === null ? words.fate.removed : t.undo.before,
              showing.before,
              before,
              after === null ? "removed" : "",
            )}
            {side(
              before === null ? words.fate.added : t.undo.after,
              showing.source,
              after,
              before === null ? "added" : "",
            )}
          </div>
        ))}
        {pairs.length > most && (
          <button type="button" class="small" onClick={() => setMost(most + AT_ONCE)}>
            {t.undo.showMore(pairs.length - most)}
          </button>
        )}
      </div>
    </>
  );
}
