import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { Trouble } from "../parts/Trouble";
import type { Skill, SkillDraft } from "../protocol";
import { addSkill, request } from "../shell";
import { app, show } from "../store/app";
import { changeDraft, draft } from "../store/drafts";
import { useLoaded } from "../store/loading";
import { useWork } from "../store/useWork";
import { t } from "../words";

const words = t.skills;
const keyOf = ({ scope, name }: Skill): string => `${scope} ${name}`;

export function Skills(): JSX.Element {
  const [version, setVersion] = useState(0);
  const loaded = useLoaded(() => request({ type: "list_skills" }), [version]);
  const { failure, run } = useWork();
  const change = (work: Promise<unknown>): void => void run(work).then(() => setVersion((last) => last + 1));
  const skills = loaded && "value" in loaded ? loaded.value.skills : [];
  // A removed skill keeps its row, from which it can be brought back.
  const known = useRef(new Map<string, Skill>()).current;
  for (const skill of skills) known.set(keyOf(skill), skill);
  return (
    <section class="stack">
      <h3>{words.title}</h3>
      <p class="hint">{words.about}</p>
      <div class="buttons">
        <button type="button" onClick={() => change(addSkill(words.pickFolder, false))}>
          {words.addFolder}
        </button>
        <button type="button" onClick={() => change(addSkill(words.pickZip, true))}>
          {words.addZip}
        </button>
      </div>
      {failure && (
        <div class="card danger slim">
          <Trouble failure={failure} />
        </div>
      )}
      {known.size > 0 && (
        <div class="rows">
          {[...known].map(([key, skill]) => (
            <SkillRow key={key} skill={skill} isRemoved={!skills.includes(skill)} change={change} />
          ))}
        </div>
      )}
    </section>
  );
}

function SkillRow({
  skill,
  isRemoved,
  change,
}: {
  skill: Skill;
  isRemoved: boolean;
  change: (work: Promise<unknown>) => void;
}): JSX.Element {
  const { name, description, scope, fault } = skill;
  const use = (): void => {
    changeDraft({ text: `/${name} ${draft.value.text}` });
    show(null);
  };
  return (
    <div class="row">
      <div class="row-text">
        <strong>
          <bdi>{isRemoved ? t.tools.removed(name) : name}</bdi>
        </strong>
        <small class={fault ? "attention" : "clipped"} title={description} dir="auto">
          {fault ? `${words.unusable} ${words.fault(fault)}` : description}
        </small>
        {scope === "this_folder" && <small>{words.inFolder}</small>}
      </div>
      {isRemoved ? (
        <button type="button" class="link" onClick={() => change(request({ type: "restore_skill", name }))}>
          {t.undo.action.undo}
        </button>
      ) : (
        !fault &&
        app.value?.folder && (
          <button type="button" onClick={use}>
            {t.connect.use}
          </button>
        )
      )}
      {scope === "all_folders" && (
        <button type="button" disabled={isRemoved} onClick={() => change(request({ type: "remove_skill", name }))}>
          {t.tools.remove}
        </button>
      )}
    </div>
  );
}

export function SkillDialog({ skill, onClose }: { skill: SkillDraft; onClose: () => void }): JSX.Element {
  const { isBusy, failure, run } = useWork();
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const field = (name: keyof SkillDraft): string => String(form.get(name));
    const edited = { name: field("name"), description: field("description"), instructions: field("instructions") };
    if (await run(request({ type: "save_skill", skill: edited }))) show({ type: "settings", part: "skills" });
  };
  return (
    <Dialog title={words.saveTitle} look="wide" onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p class="hint">{words.saveLead}</p>
        <label>
          {t.routines.name}
          <input name="name" dir="auto" required maxLength={64} defaultValue={skill.name} />
        </label>
        <label>
          {words.description}
          <input name="description" dir="auto" required maxLength={1024} defaultValue={skill.description} />
        </label>
        <label>
          {words.instructions}
          <textarea name="instructions" class="field" dir="auto" rows={12} required defaultValue={skill.instructions} />
        </label>
        {failure && <Trouble failure={failure} />}
        <div class="buttons end">
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" class="primary" disabled={isBusy}>
            {t.manage.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
