import type { Token } from "marked";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { show } from "../store/app";
import { blocks, safeHtml } from "./markdown";

export function MarkdownText({ text }: { text: string }): JSX.Element {
  const parts = useMemo(() => blocks(text), [text]);
  return (
    <div class="markdown" onClickCapture={askBeforeLeaving}>
      {parts.map((block, index) => (
        <Block key={index} block={block} />
      ))}
    </div>
  );
}

function Block({ block }: { block: Token }): JSX.Element {
  const html = useMemo(() => safeHtml(block), [block.raw]);
  return <div dir="auto" dangerouslySetInnerHTML={{ __html: html }} />;
}

function askBeforeLeaving(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]");
  if (link) {
    event.preventDefault();
    show({ type: "link", url: link.href });
  }
}
