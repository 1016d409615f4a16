// What can be kept of a conversation: as a routine, or as a skill. Nothing is saved without the person's click.

import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import { rhythmText } from "../routines/describe";
import { cameFromScripts, ofConversation, ofProposal, ownRoutine } from "../routines/drafts";
import { Trial } from "../routines/ReplayChoice";
import { app, show } from "../store/app";
import { transcript } from "../store/conversations";
import type { Call } from "../store/transcript";
import { t } from "../words";

const words = t.routines;
const OFFERS: Call["action"]["type"][] = ["propose_routine", "propose_skill"];

/** The model's proposal, if the call was one. */
export function OfferCard({ call: { action, result } }: { call: Call }): JSX.Element | null {
  if (result?.outcome !== "done") return null;
  if (action.type === "propose_skill") {
    const { skill } = action;
    return (
      <div class="card offer">
        <h2 dir="auto">{skill.name}</h2>
        <p dir="auto">{skill.description}</p>
        <p class="hint">{t.skills.onlyOnceSaved}</p>
        <div class="buttons">
          <button type="button" class="primary" onClick={() => show({ type: "skill", skill })}>
            {t.skills.review}
          </button>
        </div>
      </div>
    );
  }
  if (action.type !== "propose_routine") return null;
  const draft = ofProposal(action.plan, result.trial ?? null);
  const { name, task, script } = draft.plan;
  const isSaved = app.value?.routines.some(({ plan }) => (script ? plan.script === script : plan.name === name));
  return (
    <div class="card offer">
      <h2 dir="auto">{name}</h2>
      <p dir="auto">{task}</p>
      <p class="hint">
        {isSaved
          ? words.isSaved
          : [words.notSaved, rhythmText(draft.plan), script ? words.replay : words.byModel].join(" · ")}
      </p>
      {!isSaved && draft.trial && <Trial trial={draft.trial} awaitsFiles={draft.plan.when_new !== null} />}
      <div class="buttons">
        <button
          type="button"
          class={isSaved ? "" : "primary"}
          onClick={() => show(isSaved ? { type: "routines" } : { type: "routine", draft })}
        >
          {isSaved ? words.showAll : words.review}
        </button>
      </div>
    </div>
  );
}

/** Follows a conversation's last task, if that went well. */
export function DoAgain(): JSX.Element | null {
  const { items } = transcript.value;
  const own = ownRoutine();
  const hasOffer = items.some(
    (item) =>
      item.type === "calls" &&
      item.calls.some(({ action, result }) => OFFERS.includes(action.type) && result?.outcome === "done"),
  );
  if (hasOffer) return null;
  if (own) {
    const isRepaired = items.some((item) => item.type === "stepped_in") && cameFromScripts(items);
    const repair = (): void =>
      show({ type: "routine", draft: { id: own.id, plan: own.plan, trial: null, canPrepare: true } });
    return isRepaired ? (
      <div class="card">
        <p>{words.repairAbout}</p>
        <div class="buttons">
          <button type="button" onClick={repair}>
            {words.repair}
          </button>
        </div>
      </div>
    ) : null;
  }
  return (
    <div class="buttons">
      <button type="button" class="small" onClick={() => show({ type: "routine", draft: ofConversation() })}>
        <Icon name="reload" />
        {words.again}
      </button>
    </div>
  );
}
