// Markdown from a model is untrusted: its HTML stays text, and its pictures are never fetched.

import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";

function asText(text: string): string {
  return new Option(text).innerHTML;
}

const marked = new Marked({
  breaks: true,
  // Without these, the lexer would pass on whatever follows a tag such as <pre> unescaped.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    image({ href, text, raw }) {
      return this.link({ type: "link", href, raw, text, tokens: [{ type: "text", raw, text: asText(text || href) }] });
    },
  },
});

/** The top-level blocks, so that only the last one changes while a reply streams. */
export function blocks(text: string): Token[] {
  return marked.lexer(text).filter(({ type }) => type !== "space" && type !== "def");
}

export function safeHtml(block: Token): string {
  return DOMPurify.sanitize(marked.parser([block]), {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ["href", "start", "align"],
    ADD_URI_SAFE_ATTR: ["start", "align"],
    ALLOWED_URI_REGEXP: /^(?:https?:\/\/|mailto:)/i,
  });
}
