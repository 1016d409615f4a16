import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./Icon";

interface MenuProps {
  /** What is chosen here. */
  name: string;
  value: string;
  /** A bare one shows only three dots. */
  look: "chip" | "field" | "bare";
  isNarrow?: boolean;
  /** Shows a dot, which means this. */
  mark?: string;
  onOpen?: () => void;
  children: ComponentChildren;
}

export function Menu({ name, value, look, isNarrow, mark, onOpen, children }: MenuProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const element = root.current;
    if (!isOpen || !element) return;
    const buttons = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>("button, input")];
    const onClick = ({ target }: MouseEvent): void => {
      const isChoice = target instanceof Element && target.closest(".menu-item") !== null;
      if (isChoice) buttons()[0]?.focus();
      if (isChoice || !element.contains(target as Node)) setOpen(false);
    };
    const onKey = (event: KeyboardEvent): void => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const all = buttons();
      if (event.key === "Escape") {
        all[0]?.focus();
        setOpen(false);
      } else if (step) {
        event.preventDefault();
        all.at((all.indexOf(document.activeElement as HTMLElement) + step) % all.length)?.focus();
      }
    };
    const onFocus = ({ target }: FocusEvent): void => setOpen(element.contains(target as Node));
    document.addEventListener("focusin", onFocus);
    document.addEventListener("click", onClick);
    document.addEventListener("keydown", onKey);
    return () => {
      document.removeEventListener("focusin", onFocus);
      document.removeEventListener("click", onClick);
      document.removeEventListener("keydown", onKey);
    };
  }, [isOpen]);

  const toggle = (): void => {
    if (!isOpen) onOpen?.();
    setOpen(!isOpen);
  };
  return (
    <div class={`menu menu-${look}`} ref={root}>
      <button
        type="button"
        class={look}
        aria-label={(value ? `${name}: ${value}` : name) + (mark ? `. ${mark}` : "")}
        title={mark}
        aria-expanded={isOpen}
        onClick={toggle}
      >
        {value && <bdi class="clipped">{value}</bdi>}
        {mark && <span class="dot" />}
        <Icon name={look === "bare" ? "more" : "down"} />
      </button>
      {isOpen && <div class={`menu-list ${isNarrow ? "narrow" : ""}`}>{children}</div>}
    </div>
  );
}

interface MenuItemProps {
  title: string;
  about?: string;
  isChosen?: boolean;
  isMarked?: boolean;
  onClick: () => void;
}

export function MenuItem({ title, about, isChosen, isMarked, onClick }: MenuItemProps): JSX.Element {
  return (
    <button type="button" class="menu-item" aria-current={isChosen} onClick={onClick}>
      <span class="menu-item-text">
        <bdi class="clipped">{title}</bdi>
        {about && <small>{about}</small>}
      </span>
      {isMarked && <span class="dot" />}
      {isChosen && <Icon name="check" />}
    </button>
  );
}
