// What is shown as running text: mail, changed paragraphs and lines, and files that have no view of their own.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Icon } from "../parts/Icon";
import type { Exhibit, FileView, Mail, Passage, Showing } from "../protocol";
import { DiffLines } from "../undo/DiffLines";
import { t } from "../words";
import { revealed, size } from "../words/format";
import { AskButton, quoted } from "./Tools";
import "../styles/texts.css";

const words = t.stage;

function Sheet({
  showing,
  summary,
  children,
}: {
  showing?: Showing;
  summary?: string | false;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <>
      {(showing || summary) && (
        <div class="stage-tools">
          <p class="summary">{summary}</p>
          {showing && <AskButton showing={showing} place={quoted} />}
        </div>
      )}
      <div class="stage-body" tabIndex={0}>
        {children}
      </div>
    </>
  );
}

export function Paragraphs({
  showing,
  paragraphs,
  omitted,
  is_tracked,
  new_comments,
}: Extract<Exhibit, { type: "paragraphs" }> & { showing: Showing }): JSX.Element {
  const changed = paragraphs.filter(({ parts }) => parts.some(([kind]) => kind !== "same")).length + omitted;
  const prose = useRef<HTMLDivElement>(null);
  useEffect(() => prose.current?.querySelector("ins, del")?.scrollIntoView({ block: "center" }), []);
  if (changed + new_comments.length === 0) return <p class="stage-note hint">{t.undo.sameText}</p>;
  return (
    <Sheet showing={showing} summary={words.paragraphs(changed, is_tracked, new_comments.length)}>
      <div class="prose" ref={prose}>
        {paragraphs.map(({ parts }, index) => (
          <p
            key={index}
            dir="auto"
            class={parts.length === 0 ? "gap" : parts.every(([kind]) => kind === "same") ? "same" : "changed"}
          >
            {parts.length === 0 && "⋯"}
            {parts.map(([kind, text], at) =>
              kind === "added" ? <ins key={at}>{text}</ins> : kind === "removed" ? <del key={at}>{text}</del> : text,
            )}
          </p>
        ))}
        {omitted > 0 && <p class="hint">{t.undo.more(omitted)}</p>}
        {new_comments.map((text, index) => (
          <p class="card caution slim" dir="auto" key={index}>
            <strong>{words.newComment}</strong>
            {text}
          </p>
        ))}
      </div>
    </Sheet>
  );
}

export function Lines({ lines, omitted }: Extract<Exhibit, { type: "lines" }>): JSX.Element {
  if (lines.length === 0) return <p class="stage-note hint">{t.undo.sameText}</p>;
  return (
    <Sheet>
      <DiffLines lines={lines} />
      {omitted > 0 && <p class="hint">{t.undo.omitted(omitted)}</p>}
    </Sheet>
  );
}

export function MailView({
  showing,
  mail: { headers, body, attachments },
}: {
  showing: Showing;
  mail: Mail;
}): JSX.Element {
  const names: Record<string, string> = words.mail;
  return (
    <Sheet showing={showing}>
      <article class="prose mail">
        <h3 dir="auto">{headers.find(([name]) => name === "Subject")?.[1]}</h3>
        <dl>
          {headers
            .filter(([name]) => name in names)
            .flatMap(([name, value]) => [
              <dt key={name}>{names[name]}</dt>,
              <dd key={`${name}:`} dir="auto">
                {revealed(value)}
              </dd>,
            ])}
        </dl>
        {attachments.length > 0 && (
          <ul class="attachments" aria-label={t.documents.attach.list}>
            {attachments.map(([name, bytes], index) => (
              <li key={index}>
                <Icon name="clip" />
                <bdi class="clipped">{revealed(name)}</bdi>
                <small>{size(bytes)}</small>
              </li>
            ))}
          </ul>
        )}
        {body.split("\n").map((line, index) => (
          <p key={index} dir="auto">
            {line}
          </p>
        ))}
      </article>
    </Sheet>
  );
}

export function PictureView({
  showing,
  data_url,
  size: bytes,
  pixels,
}: Omit<Extract<Exhibit, { type: "picture" }>, "type"> & { showing: Showing }): JSX.Element {
  return (
    <figure class="picture">
      <img src={data_url} alt={showing.source.path} />
      <figcaption class="hint">{[pixels?.join(" × "), size(bytes)].filter(Boolean).join(" · ")}</figcaption>
      <AskButton showing={showing} place={() => []} />
    </figure>
  );
}

export function Plain({ showing, view }: { showing: Showing; view: FileView }): JSX.Element {
  const note = (text: string): JSX.Element => <p class="stage-note hint">{text}</p>;
  switch (view.type) {
    case "picture":
      return <PictureView showing={showing} {...view} pixels={null} />;
    case "unreadable":
      return note(t.documents.unreadable(view.cause));
    case "other":
      return note(`${t.files.noViewer} (${size(view.size)})`);
    case "document":
      if (view.passages.length === 0) return note(t.files.emptyFile);
      return (
        <Sheet showing={showing} summary={view.partial ? t.files.partial : words.onlyText}>
          <div class="prose">
            {view.passages.map((passage, index) => (
              <PassageView key={index} passage={passage} />
            ))}
          </div>
        </Sheet>
      );
    case "text":
      if (!view.text) return note(t.files.emptyFile);
      return (
        <Sheet showing={showing} summary={view.partial && t.files.partial}>
          <pre class="code wrapped">{view.text}</pre>
        </Sheet>
      );
  }
}

function PassageView({ passage }: { passage: Passage }): JSX.Element | null {
  switch (passage.type) {
    case "heading":
      return <h3 dir="auto">{passage.text}</h3>;
    case "paragraph":
      return <p dir="auto">{passage.text}</p>;
    case "item":
      return (
        <p dir="auto" style={{ marginInlineStart: `${passage.depth * 1.2}em` }}>
          {passage.marker} {passage.text}
        </p>
      );
    case "page":
      return <p class="gap">{t.documents.page(passage.number)}</p>;
    case "slide":
      return <p class="gap">{t.documents.slide(passage.number)}</p>;
    case "table":
      return (
        <table>
          <tbody>
            {passage.rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((text, column) => (
                  <td key={column} dir="auto">
                    {text}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
    // A file with sheets is shown as a grid.
    case "sheet":
      return null;
  }
}
