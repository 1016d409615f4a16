import type { Token } from "marked";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { show } from "../store/app";
import { CodeBlock } from "./CodeBlock";
import { blockReader, safeHtml } from "./markdown";

export function MarkdownText({ text, isLive = false }: { text: string; isLive?: boolean }): JSX.Element {
  const read = useMemo(blockReader, []);
  const drawn = useMemo(() => new WeakMap<Token, JSX.Element>(), []);
  // The same element again tells Preact that a block is unchanged.
  const element = (block: Token, index: number): JSX.Element => {
    const made = drawn.get(block) ?? <Block key={index} block={block} isLive={isLive} />;
    drawn.set(block, made);
    return made;
  };
  const parts = useMemo(() => read(text), [text]);
  return (
    <div class="markdown" onClickCapture={askBeforeLeaving}>
      {parts.map(element)}
    </div>
  );
}

function Block({ block, isLive }: { block: Token; isLive: boolean }): JSX.Element {
  const html = useMemo(() => (block.type === "code" ? "" : safeHtml(block)), [block.raw]);
  if (block.type === "code")
    return <CodeBlock text={block.text} language={isLive ? "" : (block.lang?.split(" ")[0] ?? "")} />;
  const scrolls = html.includes("<table") || html.includes("<pre");
  return <div dir="auto" tabIndex={scrolls ? 0 : undefined} dangerouslySetInnerHTML={{ __html: html }} />;
}

function askBeforeLeaving(event: MouseEvent): void {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]");
  if (link) {
    event.preventDefault();
    show({ type: "link", url: link.href });
  }
}
