// What the views have in their bars.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { Stepper } from "../parts/Stepper";
import type { Showing, Shown } from "../protocol";
import { pointAt } from "../store/drafts";
import { useLoaded } from "../store/loading";
import { showPart } from "../store/stage";
import { t } from "../words";

const words = t.stage;
const TYPING_PAUSE_MS = 250;
const LONGEST_QUOTE = 600;

export type Found = Extract<Shown, { type: "find" }>;

/** `place` gives the parts of a reference after the file's name. An old version can't be pointed at. */
export function AskButton({
  showing: { source },
  place,
}: {
  showing: Showing;
  place: (() => string[]) | null;
}): JSX.Element | null {
  if (source.type === "copy" && !source.is_after) return null;
  return (
    <button
      type="button"
      class="small ask"
      disabled={!place}
      // Pressing it would clear the selected text.
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => place && pointAt([`“${source.path}”`, ...place()])}
    >
      <Icon name="ask" />
      {words.ask}
    </button>
  );
}

/** The text that is selected on the stage, as a part of a reference. */
export function quoted(): string[] {
  const selection = getSelection();
  const isOurs = selection?.anchorNode?.parentElement?.closest(".stage");
  const text = isOurs ? String(selection).replace(/\s+/g, " ").trim() : "";
  if (!text) return [];
  const half = LONGEST_QUOTE / 2;
  return [text.length > LONGEST_QUOTE ? words.from(text.slice(0, half), text.slice(-half)) : words.passage(text)];
}

/** Goes round through `count` places. */
export function PlaceStepper({
  at,
  count,
  hasMore,
  onGo,
}: {
  at: number;
  count: number;
  hasMore?: boolean;
  onGo: (at: number) => void;
}): JSX.Element {
  return (
    <Stepper
      text={words.place(at + 1, count) + (hasMore ? "+" : "")}
      back={{ name: words.previous, act: () => onGo((at + count - 1) % count) }}
      on={{ name: words.next, act: () => onGo((at + 1) % count) }}
    />
  );
}

export function Finder({
  showing,
  onFound,
}: {
  showing: Showing;
  onFound: (found: Found | null, at: number) => void;
}): JSX.Element {
  const [sought, setSought] = useState("");
  const [at, setAt] = useState(0);
  const pause = useRef<number>(undefined);
  const latest = useRef({ sought, onFound });
  latest.current = { sought, onFound };
  const find = async (): Promise<Found | null> => {
    const found = sought ? await showPart(showing, { type: "find", words: sought }) : null;
    if (latest.current.sought === sought) go(found, 0);
    return found;
  };
  const go = (found: Found | null, next: number): void => {
    setAt(next);
    latest.current.onFound(found, next);
  };
  const loaded = useLoaded(find, [sought, showing.version]);
  const found = loaded && "value" in loaded ? loaded.value : null;
  const count = found ? found.on_pages.length + found.in_cells.length : 0;
  const type = (text: string): void => {
    clearTimeout(pause.current);
    pause.current = setTimeout(() => setSought(text.trim()), TYPING_PAUSE_MS);
  };
  return (
    <div class="finder">
      <input
        type="search"
        aria-label={words.find}
        placeholder={words.find}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={({ key, shiftKey }) =>
          key === "Enter" && count > 0 && go(found, (at + count + (shiftKey ? -1 : 1)) % count)
        }
      />
      <div role="status">
        {found && count === 0 && <small>{words.notFound}</small>}
        {count > 0 && <PlaceStepper at={at} count={count} hasMore={found?.has_more} onGo={(next) => go(found, next)} />}
      </div>
    </div>
  );
}
