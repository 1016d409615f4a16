import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Segments } from "../parts/Segments";
import type { Look, ShellFacts } from "../protocol";
import { setLook, shellFacts } from "../shell";
import { overlay } from "../store/app";
import { currentId } from "../store/conversations";
import { type Loaded, useLoaded } from "../store/loading";
import { t } from "../words";
import { LANGUAGE, LOCALE, languageOf } from "../words/format";

const words = t.look;
const orNull = <Choice extends string>(choice: Choice | "system"): Choice | null =>
  choice === "system" ? null : choice;

/** Gives the look, and a way to change it. A new language loads the page anew, which then goes back to where it was. */
function useLook(): [Loaded<ShellFacts>, (part: Partial<Look>) => Promise<void>] {
  const [changes, setChanges] = useState(0);
  const change = async (part: Partial<Look>): Promise<void> => {
    await setLook({ ...(await shellFacts()).look, ...part });
    const { locale } = await shellFacts();
    const place = { locale, conversation: currentId.value ?? "", ...(overlay.value && { settings: "" }) };
    if (locale !== LOCALE) location.replace(`/${languageOf(locale)}/index.html?${new URLSearchParams(place)}`);
    setChanges(changes + 1);
  };
  return [useLoaded(shellFacts, [changes]), change];
}

export function LanguageChoice(): JSX.Element {
  const [, change] = useLook();
  const { en, tr } = words.languages;
  return (
    <Segments
      name={words.language}
      labels={{ en, tr }}
      chosen={LANGUAGE}
      onChoose={(language) => change({ language })}
    />
  );
}

export function Appearance(): JSX.Element {
  const [facts, change] = useLook();
  if (!facts || "failure" in facts) return <Pending loaded={facts} />;
  const { look } = facts.value;
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      <div class="setting">
        {words.language}
        <Segments
          name={words.language}
          labels={words.languages}
          chosen={look.language ?? "system"}
          onChoose={(choice) => change({ language: orNull(choice) })}
        />
      </div>
      <div class="setting">
        {words.theme}
        <Segments
          name={words.theme}
          labels={words.themes}
          chosen={look.theme ?? "system"}
          onChoose={(choice) => change({ theme: orNull(choice) })}
        />
      </div>
    </section>
  );
}
