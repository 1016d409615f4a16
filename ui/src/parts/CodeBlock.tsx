import type { JSX } from "preact";
import { useLoaded } from "../store/loading";
import { CopyButton } from "./CopyButton";

const LONGEST_HIGHLIGHTED = 50_000;

/** The highlighter is large, so it is fetched at first use. It escapes the text. */
async function highlighted(text: string, language: string): Promise<{ text: string; html: string } | null> {
  if (!language || text.length > LONGEST_HIGHLIGHTED) return null;
  const { default: highlighter } = await import("highlight.js/lib/common");
  return highlighter.getLanguage(language) ? { text, html: highlighter.highlight(text, { language }).value } : null;
}

export function CodeBlock({ text, language }: { text: string; language: string }): JSX.Element {
  const loaded = useLoaded(() => highlighted(text, language), [language && text, language]);
  const html = loaded && "value" in loaded && loaded.value?.text === text && loaded.value.html;
  return (
    <div class="code-block">
      <pre tabIndex={0}>
        {html ? <code key="rich" dangerouslySetInnerHTML={{ __html: html }} /> : <code>{text}</code>}
      </pre>
      <CopyButton text={text} />
    </div>
  );
}
