import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Shown, Source } from "../protocol";
import { showPart } from "../store/stage";
import { Icon } from "./Icon";

type Small = Extract<Shown, { type: "thumbnail" }>;

const MOST_KEPT = 80;
const kept = new Map<string, Small | null>();
let turn: Promise<unknown> = Promise.resolve();

export const isPicture = (path: string): boolean => /\.(png|jpe?g|gif|webp|bmp|tiff?|heic|svg)$/i.test(path);

/** It is made once it is in view, and only if it still is when its turn comes. */
export function Thumbnail({ source, version = "" }: { source: Source; version?: string }): JSX.Element {
  const key = JSON.stringify([source, version]);
  const frame = useRef<HTMLSpanElement>(null);
  const [made, setMade] = useState<{ key: string; small: Small | null } | null>(null);
  useEffect(() => {
    let isInView = false;
    const make = async (): Promise<void> => {
      if (!isInView) return;
      const small = kept.has(key)
        ? kept.get(key)
        : await showPart({ source, before: null, version }, { type: "thumbnail" }).catch(() => null);
      kept.set(key, small ?? null);
      for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
      setMade({ key, small: small ?? null });
    };
    const observer = new IntersectionObserver((entries) => {
      isInView = entries.at(-1)?.isIntersecting === true;
      turn = turn.then(make);
    });
    if (frame.current) observer.observe(frame.current);
    return () => {
      isInView = false;
      observer.disconnect();
    };
  }, [key]);

  const small = made?.key === key ? made.small : kept.get(key);
  return (
    <span class="thumbnail" ref={frame} aria-hidden="true">
      {small?.data_url ? (
        <img src={small.data_url} alt="" />
      ) : small?.rows.length ? (
        <Miniature rows={small.rows} />
      ) : (
        <Icon name="file" />
      )}
    </span>
  );
}

/** Its texts are drawn by the style sheet, as they are part of a picture. */
function Miniature({ rows }: { rows: string[][] }): JSX.Element {
  return (
    <span class={`miniature ${rows[0]?.length === 1 ? "" : "ruled"}`}>
      {rows.flat().map((text, index) => (
        <span key={index} data-text={text} />
      ))}
    </span>
  );
}
