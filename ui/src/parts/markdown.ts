// Markdown from a model is untrusted: its HTML stays text, and its pictures are never fetched.

import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";

const OPEN_TOKENS = 4;

/** 50 levels of quotes or lists, opened on one line or by indenting. */
const TOO_DEEP = /^(?:[ \t]{0,8}(?:>|[-+*] |\d{1,9}[.)] )){50}|^[ \t]{200,}(?:[-+*]|\d{1,9}[.)]) /m;

const isShown = ({ type }: Token): boolean => type !== "space" && type !== "def";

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

/** The lexer recurses for each level and reads the rest again, so a text nested this deeply is shown as it is. */
function lex(text: string): Token[] {
  return TOO_DEEP.test(text) ? [{ type: "code", raw: text, text }] : marked.lexer(text);
}

/** The top-level blocks, so that only the last one changes while a reply streams. */
export function blocks(text: string): Token[] {
  return lex(text).filter(isShown);
}

export function safeHtml(block: Token): string {
  return DOMPurify.sanitize(marked.parser([block]), {
    ALLOWED_TAGS: TAGS.split(" "),
    ALLOWED_ATTR: ["href", "start", "align"],
    ADD_URI_SAFE_ATTR: ["start", "align"],
    ALLOWED_URI_REGEXP: /^(?:https?:\/\/|mailto:)/i,
  });
}

/** As `blocks`, for a text that grows. What can no longer change is read only once. */
export function blockReader(): (text: string) => Token[] {
  let settled = { text: "", tokens: [] as Token[] };
  return (text) => {
    if (!text.startsWith(settled.text)) settled = { text: "", tokens: [] };
    const rest = text.slice(settled.text.length);
    const tokens = lex(rest);
    const all = [...settled.tokens, ...tokens];
    // An unfinished block can still join the one before it, across a blank line.
    const closed = tokens.slice(0, -OPEN_TOKENS);
    const read = closed.map(({ raw }) => raw).join("");
    if (rest.startsWith(read)) settled = { text: settled.text + read, tokens: [...settled.tokens, ...closed] };
    return all.filter(isShown);
  };
}
