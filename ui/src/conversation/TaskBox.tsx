import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import type { AppState } from "../protocol";
import { currentId, isRunning, startTask, stopTask } from "../store/conversations";
import { t } from "../words";
import { CeilingMenu, ModelMenu, ModeMenu } from "./TermMenus";

/** What was typed and not yet sent, by conversation. */
const drafts = signal<Record<string, string>>({});
/** WebKit reports the Enter that confirms IME text after the composition has ended, with this code. */
const IME_KEY_CODE = 229;

export function TaskBox({ state }: { state: AppState }): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [isStarting, setStarting] = useState(false);
  const place = currentId.value ?? `new in ${state.folder?.path}`;
  const text = drafts.value[place] ?? "";
  const write = (draft: string): void => {
    drafts.value = { ...drafts.value, [place]: draft };
  };

  useEffect(() => field.current?.focus(), [place]);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "0";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);

  const submit = async (): Promise<void> => {
    const draft = drafts.value[place] ?? "";
    if (!draft.trim() || isStarting) return;
    setStarting(true);
    if (await startTask(draft)) write("");
    setStarting(false);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    void submit();
  };

  const next = currentId.value === null ? t.task.placeholder : t.task.placeholderNext;
  return (
    <div class="task-box">
      <textarea
        ref={field}
        dir="auto"
        aria-label={t.task.label}
        placeholder={isRunning.value ? t.task.placeholderRunning : next}
        value={text}
        readOnly={isStarting}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="task-controls">
        <ModelMenu state={state} />
        <ModeMenu mode={state.mode} />
        <CeilingMenu state={state} />
        <div class="task-actions">
          {isRunning.value && (
            <button type="button" onClick={stopTask}>
              <Icon name="stop" />
              {t.task.stop}
            </button>
          )}
          {(!isRunning.value || text.trim()) && (
            <button type="button" class="primary" disabled={!text.trim() || isStarting} onClick={submit}>
              <Icon name="send" />
              {isRunning.value ? t.task.add : t.task.send}
            </button>
          )}
        </div>
      </div>
    </div>
  );
}
