// Typing / first offers the skills.

import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { request } from "../shell";
import { changeDraft } from "../store/drafts";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { type Suggestions, useSuggestions } from "./useSuggestions";

const MOST_SHOWN = 7;
const words = t.skills;

export function useSkillMenu(field: RefObject<HTMLTextAreaElement | null>, text: string): Suggestions {
  const typed = /^\/([^\s/]*)$/.exec(text)?.[1]?.toLowerCase();
  const [isDismissed, setDismissed] = useState(false);
  const isAsked = typed !== undefined;
  useEffect(() => setDismissed(false), [isAsked]);
  const loaded = useLoaded(() => (isAsked ? request({ type: "list_skills" }) : null), [isAsked]);
  const skills = isAsked && !isDismissed && loaded && "value" in loaded ? loaded.value.skills : null;
  const offered = skills && [
    ...skills.filter(({ fault }) => !fault).map(({ name, description }) => ({ name, description, start: `/${name} ` })),
    { name: words.remember, description: words.rememberAbout, start: words.rememberStart },
  ];
  const rows = offered
    ?.filter(({ name }) => name.toLowerCase().includes(typed ?? ""))
    .slice(0, MOST_SHOWN)
    .map(({ name, description, start }) => ({
      key: name,
      shown: (
        <span class="row-text">
          <bdi>{name}</bdi>
          <small class="clipped">{description}</small>
        </span>
      ),
      pick: (): void => {
        changeDraft({ text: start });
        field.current?.focus();
      },
    }));
  return useSuggestions(rows ?? null, [words.title, words.noMatch], () => setDismissed(true));
}
