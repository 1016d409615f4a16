import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import type { AppState } from "../protocol";
import { chooseAttachments } from "../shell";
import { attempt } from "../store/app";
import { currentId, isRunning, startTask, stopTask } from "../store/conversations";
import { changeDraft, draft, draftPlace, NO_DRAFT } from "../store/drafts";
import { t } from "../words";
import { Attachments, attachFromPaste } from "./Attachments";
import { CeilingMenu, ModelMenu, ModeMenu } from "./TermMenus";
import { attachMentioned, useMention } from "./useMention";
import { useSkillMenu } from "./useSkillMenu";

/** WebKit reports the Enter that confirms IME text after the composition has ended, with this code. */
const IME_KEY_CODE = 229;

export function TaskBox({ state }: { state: AppState }): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [isStarting, setStarting] = useState(false);
  const place = draftPlace.value;
  const { text, attachments } = draft.value;
  const [files, skills] = [useMention(field, text), useSkillMenu(field, text)];
  const suggestions = skills.list ? skills : files;

  useEffect(() => field.current?.focus(), [place]);

  const submit = async (): Promise<void> => {
    const typed = draft.value;
    if (!typed.text.trim() || isStarting) return;
    setStarting(true);
    await attachMentioned(typed.text);
    if (await startTask(typed.text, draft.value.attachments)) changeDraft(NO_DRAFT, place);
    setStarting(false);
    field.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (suggestions.takes(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void submit();
    }
  };

  const words = t.documents.attach;
  const isBlind = state.model?.takes_pictures === false && attachments.some(({ is_picture }) => is_picture);
  const next = currentId.value === null ? t.task.placeholder : t.task.placeholderNext;
  return (
    <div class="task-box">
      {suggestions.list}
      <Attachments attachments={attachments} onChange={(attachments) => changeDraft({ attachments })} />
      {isBlind && <p class="card caution slim">{t.documents.notSeen}</p>}
      <div class="growing" data-text={text}>
        <textarea
          rows={1}
          ref={field}
          dir="auto"
          aria-label={t.task.label}
          placeholder={isRunning.value ? t.task.placeholderRunning : next}
          value={text}
          readOnly={isStarting}
          onInput={(event) => changeDraft({ text: event.currentTarget.value })}
          onPaste={attachFromPaste}
          aria-controls={suggestions.active && "mention"}
          aria-activedescendant={suggestions.active}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="task-controls">
        <button
          type="button"
          class="bare"
          aria-label={words.button}
          title={words.about}
          onClick={() => attempt(chooseAttachments(words.button))}
        >
          <Icon name="clip" />
        </button>
        <ModelMenu state={state} />
        <ModeMenu state={state} />
        <CeilingMenu state={state} />
        <div class="task-actions">
          {isRunning.value && (
            <button type="button" onClick={stopTask}>
              <Icon name="stop" />
              {t.task.stop}
            </button>
          )}
          <button type="button" class="primary" disabled={!text.trim() || isStarting} onClick={submit}>
            <Icon name="send" />
            {isRunning.value ? t.task.add : t.task.send}
          </button>
        </div>
      </div>
    </div>
  );
}
