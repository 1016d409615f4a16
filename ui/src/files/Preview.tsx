import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { Menu, MenuItem } from "../parts/Menu";
import { Pending } from "../parts/Pending";
import type { Change, PreviewTarget } from "../protocol";
import { openLink, request } from "../shell";
import { attempt, overlay, show } from "../store/app";
import { useChanges } from "../store/changes";
import { commands } from "../store/commands";
import { current, currentId, transcript } from "../store/conversations";
import { fileChanges } from "../store/files";
import { useLoaded } from "../store/loading";
import { preview, previewed } from "../store/panel";
import { t } from "../words";

const words = t.commands.preview;
const MOST_CHANGES_SEARCHED = 300;
/** A server that writes a file for each visit would otherwise reload for ever. */
const OWN_CHANGES_MS = 1000;

export const isPage = (path: string): boolean => /\.html?$/i.test(path);
export const madePages = (changes: Change[]): string[] =>
  changes.filter(({ path, kind, undone }) => isPage(path) && kind !== "deleted" && !undone).map(({ path }) => path);

const name = (target: PreviewTarget): string => (target.type === "page" ? target.path : words.server(target.port));

export function Preview(): JSX.Element {
  const conversation = currentId.value ?? "";
  const task = current.value?.tasks.findLast(({ changes }) => changes > 0)?.id ?? transcript.value.task;
  const changes = useChanges(task, MOST_CHANGES_SEARCHED);
  const pages = madePages(changes && "value" in changes ? changes.value.list : []);
  const { ports } = commands.value;
  const offered: PreviewTarget[] = [
    ...ports.map((port) => ({ type: "server", conversation, port }) as const),
    ...pages
      .toSorted((a, b) => Number(b === "index.html") - Number(a === "index.html"))
      .map((path) => ({ type: "page", path }) as const),
  ];
  const chosen = previewed.value;
  const isGone = chosen?.type === "server" && !ports.includes(chosen.port);
  const target = (isGone ? null : chosen) ?? offered[0];
  if (!target || (isGone && target.type === "page")) {
    return (
      <>
        <p class="hint">{isGone ? words.stopped : words.none}</p>
        {offered.map((other) => (
          <MenuItem key={name(other)} title={name(other)} onClick={() => preview(other)} />
        ))}
      </>
    );
  }
  return <Frame key={name(target)} target={target} offered={offered} />;
}

function Frame({ target, offered }: { target: PreviewTarget; offered: PreviewTarget[] }): JSX.Element {
  const [loads, setLoads] = useState(0);
  const { calls, restores } = transcript.value;
  // Asked anew each time, for the page that the frame is on, and to have new folders watched.
  const loaded = useLoaded(async () => ({ ...(await request({ type: "preview", target })), loads }), [loads]);
  const loadedAt = useRef(Date.now());
  const reload = (): void => {
    loadedAt.current = Date.now();
    setLoads((count) => count + 1);
  };
  useEffect(reload, [calls, restores]);
  useEffect(() => {
    if (target.type === "page" || Date.now() - loadedAt.current > OWN_CHANGES_MS) reload();
  }, [fileChanges.value]);
  const frame = useRef<HTMLIFrameElement>(null);
  // There are no tabs here, so a page of its own opens in the frame.
  useEffect(() => {
    const follow = (event: Event): void => {
      const url = (event as CustomEvent<string>).detail;
      if (frame.current && new URL(url).origin === new URL(frame.current.src).origin) frame.current.src = url;
      else if (overlay.value === null) show({ type: "link", url });
    };
    addEventListener("link", follow);
    return () => removeEventListener("link", follow);
  }, []);

  if (!loaded || "failure" in loaded) return <Pending loaded={loaded} />;
  const { url } = loaded.value;
  return (
    <div class="preview">
      <div class="row">
        <Menu name={words.menu} value={name(target)} look="field" isNarrow>
          {[...(offered.some((other) => name(other) === name(target)) ? [] : [target]), ...offered].map((other) => (
            <MenuItem
              key={name(other)}
              title={name(other)}
              isChosen={name(other) === name(target)}
              onClick={() => preview(other)}
            />
          ))}
        </Menu>
        <button type="button" class="bare" aria-label={words.reload} title={words.reload} onClick={reload}>
          <Icon name="reload" />
        </button>
        <button type="button" onClick={() => attempt(openLink(url))}>
          {words.browser}
        </button>
      </div>
      <iframe
        key={loaded.value.loads}
        ref={frame}
        title={words.frame}
        src={url}
        sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-popups"
      />
      <small>{words.note}</small>
    </div>
  );
}
