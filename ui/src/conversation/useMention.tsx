// Typing @ offers the folder's files.

import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Attachment } from "../protocol";
import { request } from "../shell";
import { attempt } from "../store/app";
import { attach, changeDraft } from "../store/drafts";
import { useLoaded } from "../store/loading";
import { Path } from "../undo/ChangeRow";
import { t } from "../words";
import { type Suggestions, useSuggestions } from "./useSuggestions";

/** Attaches the files that were named in full, without being picked from the list. */
export async function attachMentioned(text: string): Promise<void> {
  if (text.includes("@")) await attempt(request({ type: "find_mentioned", text }).then(({ files }) => attach(files)));
}

export function useMention(field: RefObject<HTMLTextAreaElement | null>, text: string): Suggestions {
  const caret = field.current?.value === text ? field.current.selectionStart : 0;
  const [dismissedAt, dismiss] = useState<number | null>(null);
  const typed = /(?<!\S)@((?:[^\s@][^\n@]{0,79})?)$/.exec(text.slice(Math.max(0, caret - 82), caret))?.[1];
  const start = caret - (typed?.length ?? 0) - 1;
  const words = dismissedAt === start ? undefined : typed;
  const find = (): Promise<Attachment[]> | null =>
    words === undefined ? null : request({ type: "find_files", words }).then(({ files }) => files);
  const loaded = useLoaded(find, [words]);
  const found = words !== undefined && loaded && "value" in loaded ? loaded.value : null;
  // After a space, the words may be the rest of the sentence.
  const files = found?.length === 0 && words?.includes(" ") ? null : found;
  useEffect(() => void (typed === undefined && dismiss(null)), [typed]);

  const pick = (file: Attachment): void => {
    attach([file]);
    field.current?.setRangeText(`${file.path} `, start, caret, "end");
    changeDraft({ text: field.current?.value ?? text });
    field.current?.focus();
  };
  const rows =
    files?.map((file) => ({ key: file.path, shown: <Path path={file.path} />, pick: () => pick(file) })) ?? null;
  return useSuggestions(rows, [t.documents.attach.files, t.documents.attach.noMatch], () => dismiss(start));
}
