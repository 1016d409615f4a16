import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { t } from "../words";
import { Icon } from "./Icon";

const CONFIRM_MS = 1500;

/** Without a `label`, it shows only its icon. */
export function CopyButton({ text, label }: { text: string; label?: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  const name = isCopied ? t.copied : (label ?? t.copy);
  return (
    <button
      type="button"
      class={label ? "" : "bare copy"}
      aria-label={name}
      title={label ? undefined : name}
      onClick={copy}
    >
      <Icon name={isCopied ? "check" : "copy"} />
      {label && name}
    </button>
  );
}
