// A conversation as a file.

import type { Token } from "marked";
import { blocks } from "../parts/markdown";
import type { Conversation, Entry } from "../protocol";
import { exportText, request } from "../shell";
import { t } from "../words";
import type { Sentence } from "../words/format";
import { EMPTY, extend, type Item, replyText } from "./transcript";

export async function exportConversation(conversation: Conversation, format: "md" | "json"): Promise<void> {
  const { entries } = await request({ type: "read_entries", conversation: conversation.id });
  const text =
    format === "md" ? markdown(conversation.title, entries) : JSON.stringify({ conversation, entries }, null, 2);
  const name = conversation.title.replace(/[^\p{L}\p{N}]+/gu, " ").trim() || "Kalfa";
  await exportText(t.manage.exportTitle, `${name}.${format}`, `${text}\n`);
}

function markdown(title: string, entries: Entry[]): string {
  return [`# ${literal(title)}`, ...extend(EMPTY, entries).items.map(section).filter(Boolean)].join("\n\n");
}

const literal = (text: string): string => text.replace(/[\\`*_[\]<>&#|~]/g, "\\$&");
const plain = (sentence: Sentence): string =>
  sentence.map((part) => (typeof part === "string" ? part : part.name)).join("");

/** A reply is Markdown already. As in the window, its HTML stays text and its pictures become links. */
function harmless(reply: string): string {
  const part = (token: Token): string =>
    token.type === "code"
      ? token.raw
      : token.raw.replace(/\\.|(`+)[^`\n]+\1(?!`)|<|!(?=\[)/g, (found) => (found.length === 1 ? `\\${found}` : found));
  return blocks(reply)
    .map((token) => part(token).trimEnd())
    .join("\n\n");
}

function section(item: Item): string {
  switch (item.type) {
    case "words": {
      const lines = [...item.text.split("\n"), ...item.attachments.map(({ path }) => `📎 ${path}`)];
      return `## ${t.manage.you}\n\n${lines.map((line) => `> ${literal(line)}`).join("  \n")}\n\n## Kalfa`;
    }
    case "reply":
      return harmless(replyText(item.blocks));
    case "stopped_reply":
      return `${harmless(item.text)}\n\n*${t.task.stoppedHere}*`;
    case "calls":
      return item.calls
        .map(
          ({ action, result, proposal }) =>
            `- ${literal(plain(t.activity.line(action, result, proposal)).replace(/\s+/g, " "))}`,
        )
        .join("\n");
    case "end":
      return `${item.sources.map(({ title, url }) => `- ${literal(`${title} ${url}`.replace(/\s+/g, " ").trim())}\n\n`).join("")}*${t.status[item.status]}*${item.failure ? ` ${literal(t.problem(item.failure.problem))}` : ""}`;
    default:
      return "";
  }
}
