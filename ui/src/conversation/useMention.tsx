// Typing @ offers the folder's files.

import type { JSX, RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Attachment } from "../protocol";
import { request } from "../shell";
import { attempt } from "../store/app";
import { attach, changeDraft } from "../store/drafts";
import { useLoaded } from "../store/loading";
import { Path } from "../undo/ChangeRow";
import { t } from "../words";

interface Mention {
  list: JSX.Element | null;
  /** The id of the marked file's row. */
  active: string | undefined;
  /** Returns whether the key was the list's. */
  takes: (event: KeyboardEvent) => boolean;
}

/** Attaches the files that were named in full, without being picked from the list. */
export async function attachMentioned(text: string): Promise<void> {
  if (text.includes("@")) await attempt(request({ type: "find_mentioned", text }).then(({ files }) => attach(files)));
}

export function useMention(field: RefObject<HTMLTextAreaElement | null>, text: string): Mention {
  const caret = field.current?.value === text ? field.current.selectionStart : 0;
  const [dismissedAt, dismiss] = useState<number | null>(null);
  const [marked, mark] = useState(0);
  const typed = /(?<!\S)@((?:[^\s@][^\n@]{0,79})?)$/.exec(text.slice(Math.max(0, caret - 82), caret))?.[1];
  const start = caret - (typed?.length ?? 0) - 1;
  const words = dismissedAt === start ? undefined : typed;
  const find = async (): Promise<Attachment[] | null> =>
    words === undefined ? null : (await request({ type: "find_files", words })).files;
  const loaded = useLoaded(find, [words]);
  const found = words !== undefined && loaded && "value" in loaded ? loaded.value : null;
  // After a space, the words may be the rest of the sentence.
  const files = found?.length === 0 && words?.includes(" ") ? null : found;
  useEffect(() => mark(0), [files]);
  useEffect(() => void (typed === undefined && dismiss(null)), [typed]);

  const pick = (file: Attachment): void => {
    attach([file]);
    field.current?.setRangeText(`${file.path} `, start, caret, "end");
    changeDraft({ text: field.current?.value ?? text });
    field.current?.focus();
  };
  const takes = ({ key }: KeyboardEvent): boolean => {
    const [file, step] = [files?.[marked], { ArrowDown: 1, ArrowUp: -1 }[key]];
    if (files && key === "Escape") dismiss(start);
    else if (file && (key === "Enter" || key === "Tab")) pick(file);
    else if (files?.length && step) mark((marked + step + files.length) % files.length);
    else return false;
    return true;
  };
  const list =
    files?.length === 0 ? (
      <div class="menu-list mention" role="status">
        <p class="hint">{t.documents.attach.noMatch}</p>
      </div>
    ) : (
      files && (
        <div class="menu-list mention" role="listbox" aria-label={t.documents.attach.files} id="mention">
          {files.map((file, index) => (
            <button
              type="button"
              role="option"
              class="menu-item"
              id={`mention-${index}`}
              key={file.path}
              tabIndex={-1}
              aria-selected={index === marked}
              onClick={() => pick(file)}
            >
              <Path path={file.path} />
            </button>
          ))}
        </div>
      )
    );
  return { list, active: files?.[marked] && `mention-${marked}`, takes };
}
