import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { WebSource } from "../protocol";
import { show } from "../store/app";
import { t } from "../words";
import { siteOf } from "../words/addresses";
import { revealed } from "../words/format";

const SHOWN_AT_FIRST = 5;

/** The pages that a task really read or was cited, whatever its answer says. */
export function Sources({ sources }: { sources: WebSource[] }): JSX.Element | null {
  const [most, setMost] = useState(SHOWN_AT_FIRST);
  if (sources.length === 0) return null;
  return (
    <div class="sources">
      <h2>{t.web.sources}</h2>
      <ol>
        {sources.slice(0, most).map(({ title, url }) => (
          <li key={url}>
            <button type="button" class="bare source" title={url} onClick={() => show({ type: "link", url })}>
              <bdi class="clipped">{revealed(title || url)}</bdi>
              <small>{siteOf(url)}</small>
            </button>
          </li>
        ))}
      </ol>
      {sources.length > most && (
        <button type="button" class="small" onClick={() => setMost(sources.length)}>
          {t.undo.showMore(sources.length - most)}
        </button>
      )}
    </div>
  );
}
