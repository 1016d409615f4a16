import type { JSX } from "preact";
import type { DiffLine } from "../protocol";

const SIGNS = { same: "", added: "+", removed: "−", gap: "⋯" };

export function DiffLines({ lines }: { lines: DiffLine[] }): JSX.Element {
  return (
    <div class="code diff">
      {lines.map(({ kind, parts }, index) => (
        <div class={`diff-line ${kind}`} key={index}>
          <span class="diff-sign">{SIGNS[kind]}</span>
          <span class="wrapped">
            {parts.map(([isChanged, text], at) => (isChanged ? <mark key={at}>{text}</mark> : text))}
          </span>
        </div>
      ))}
    </div>
  );
}
