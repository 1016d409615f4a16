// A list above the task box, from which a key or a click completes what is being typed.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

export interface Suggestion {
  key: string;
  shown: ComponentChildren;
  pick: () => void;
}

export interface Suggestions {
  list: JSX.Element | null;
  /** The id of the marked row. */
  active: string | undefined;
  /** Returns whether the key was the list's. */
  takes: (event: KeyboardEvent) => boolean;
}

/** With `null` there is no list, and with no rows it shows `noMatch`. */
export function useSuggestions(
  rows: Suggestion[] | null,
  [name, noMatch]: [string, string],
  dismiss: () => void,
): Suggestions {
  const [marked, mark] = useState(0);
  useEffect(() => mark(0), [rows?.map(({ key }) => key).join()]);
  const takes = ({ key }: KeyboardEvent): boolean => {
    const [row, step] = [rows?.[marked], { ArrowDown: 1, ArrowUp: -1 }[key]];
    if (rows && key === "Escape") dismiss();
    else if (row && (key === "Enter" || key === "Tab")) row.pick();
    else if (rows?.length && step) mark((marked + step + rows.length) % rows.length);
    else return false;
    return true;
  };
  const list =
    rows?.length === 0 ? (
      <div class="menu-list mention" role="status">
        <p class="hint">{noMatch}</p>
      </div>
    ) : (
      rows && (
        <div class="menu-list mention" role="listbox" aria-label={name} id="mention">
          {rows.map(({ key, shown, pick }, index) => (
            <button
              type="button"
              role="option"
              class="menu-item"
              id={`mention-${index}`}
              key={key}
              tabIndex={-1}
              aria-selected={index === marked}
              onClick={pick}
            >
              {shown}
            </button>
          ))}
        </div>
      )
    );
  return { list, active: rows?.[marked] && `mention-${marked}`, takes };
}
