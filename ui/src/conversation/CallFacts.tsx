import type { JSX } from "preact";
import { CopyButton } from "../parts/CopyButton";
import { useFollow } from "../parts/useFollow";
import type { Action } from "../protocol";
import { t } from "../words";
import { revealed } from "../words/format";

/** Exactly what a call would write or run. */
export function ActionFacts({ action }: { action: Action }): JSX.Element | null {
  switch (action.type) {
    case "run":
      return <Excerpt name={t.activity.command} text={revealed(action.command)} />;
    case "script":
      return <Excerpt name={t.activity.script} text={revealed(action.code)} />;
    case "use":
      return action.arguments === "{}" ? null : <Excerpt name={t.activity.sent} text={revealed(action.arguments)} />;
    case "web_search":
      return <Excerpt name={t.web.query} text={revealed(action.query)} />;
    case "read_page":
      return <Excerpt name={t.web.address} text={action.url} />;
    case "write":
      return <Excerpt name={t.activity.content} text={action.content} />;
    case "edit":
      return (
        <>
          <Excerpt
            name={action.replace_all ? t.activity.everyMatch : t.activity.before}
            text={action.old_text}
            tone="removed"
          />
          <Excerpt name={t.activity.after} text={action.new_text} tone="added" />
        </>
      );
    default:
      return null;
  }
}

export function Excerpt({ name, text, tone = "" }: { name: string; text: string; tone?: string }): JSX.Element {
  return (
    <figure class="excerpt">
      <figcaption>
        {name}
        <CopyButton text={text} />
      </figcaption>
      <pre class={`code wrapped ${tone}`} tabIndex={0}>
        {text}
      </pre>
    </figure>
  );
}

export function LiveOutput({ text }: { text: string }): JSX.Element {
  const { scroller } = useFollow<HTMLPreElement>();
  return (
    <pre class="code wrapped live-output" ref={scroller} tabIndex={0}>
      <samp>{text}</samp>
    </pre>
  );
}
