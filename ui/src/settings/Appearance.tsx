import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Pending } from "../parts/Pending";
import { Segments } from "../parts/Segments";
import type { Look } from "../protocol";
import { setLook, shellFacts } from "../shell";
import { useLoaded } from "../store/loading";
import { t } from "../words";
import { LOCALE } from "../words/format";

const words = t.look;
const orNull = <Choice extends string>(choice: Choice | "system"): Choice | null =>
  choice === "system" ? null : choice;

export function Appearance(): JSX.Element {
  const [changes, setChanges] = useState(0);
  const facts = useLoaded(shellFacts, [changes]);
  if (!facts || "failure" in facts) return <Pending loaded={facts} />;
  const { look } = facts.value;
  const change = async (part: Partial<Look>): Promise<void> => {
    await setLook({ ...look, ...part });
    const { locale } = await shellFacts();
    if (locale !== LOCALE) location.replace(`?locale=${locale}#look`);
    setChanges(changes + 1);
  };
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
