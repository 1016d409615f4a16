import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../words";
import { Icon } from "./Icon";

interface Props {
  title: string;
  look?: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, look, onClose, children }: Props): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    const field = element.current?.querySelector<HTMLInputElement>("[type=search], [name=title], [name=amount]");
    field?.focus();
    field?.select();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog ref={element} class={look} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      <button type="button" class="bare dialog-close" aria-label={t.close} onClick={onClose}>
        <Icon name="close" />
      </button>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
