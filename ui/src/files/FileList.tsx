import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../parts/Icon";
import { Menu, MenuItem } from "../parts/Menu";
import { isPicture, Thumbnail } from "../parts/Thumbnail";
import { rowsInView, useViewport } from "../parts/useViewport";
import type { BrowsedFile, Browsing, FileOrder } from "../protocol";
import { request } from "../shell";
import { pointAt } from "../store/drafts";
import { browse, browsing, listVersion, scrolled, ticked, toggleTick } from "../store/files";
import { stage, staged } from "../store/stage";
import { useBlocks } from "../store/useBlocks";
import { Path } from "../undo/ChangeRow";
import { t } from "../words";
import { day, revealed, size } from "../words/format";
import { folderOf, nameOf } from "../words/paths";

const words = t.files;
const ROW_HEIGHT = 32;
const TYPING_PAUSE_MS = 200;

export function FileList(): JSX.Element {
  const { folder, words: sought, order } = browsing.value;
  const pause = useRef<number>(undefined);
  const search = (text: string): void => {
    clearTimeout(pause.current);
    pause.current = setTimeout(() => browse({ words: text.trim() }), TYPING_PAUSE_MS);
  };
  const place = JSON.stringify(browsing.value);
  return (
    <div class="file-list">
      <div class="row">
        <input
          key={folder}
          type="search"
          aria-label={words.search}
          placeholder={words.search}
          defaultValue={sought}
          onInput={(event) => search(event.currentTarget.value)}
        />
        <Menu name={words.orderBy} value={words.order[order]} look="chip" isNarrow>
          {(Object.keys(words.order) as FileOrder[]).map((choice) => (
            <MenuItem
              key={choice}
              title={words.order[choice]}
              isChosen={choice === order}
              onClick={() => browse({ order: choice })}
            />
          ))}
        </Menu>
      </div>
      {folder && (
        <button
          type="button"
          class="bare folder-up"
          aria-label={words.up(nameOf(folder))}
          title={folder}
          onClick={() => enter(folderOf(folder))}
        >
          <Icon name="back" />
          <Path path={folder} />
        </button>
      )}
      <Rows key={place} place={place} shown={browsing.value} />
      {ticked.value.size > 0 && <TickedFiles />}
    </div>
  );
}

/** The row that was pressed goes away, so the focus moves to the new list. */
function enter(folder: string): void {
  browse({ folder, words: "" });
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".file-rows")?.focus());
}

function Rows({ place, shown }: { place: string; shown: Browsing }): JSX.Element {
  const [scroller, viewport] = useViewport<HTMLDivElement>();
  const [total, setTotal] = useState<number | null>(null);
  const version = listVersion.value;
  const load = async (first: number, count: number): Promise<BrowsedFile[]> => {
    const found = await request({ type: "browse", browsing: shown, version, first, count });
    setTotal(found.total);
    return found.files;
  };
  const inView = rowsInView(viewport, ROW_HEIGHT, total ?? 0);
  const { at, failure } = useBlocks(load, inView.length > 0 ? inView : [0], version);
  const isHidden = staged.value !== null;
  useLayoutEffect(() => {
    if (total !== null && !isHidden) scroller.current?.scrollTo({ top: scrolled.get(place) ?? 0 });
  }, [total === null, isHidden]);

  const empty = shown.words ? t.documents.attach.noMatch : shown.folder ? words.emptyInside : words.empty;
  const hint = failure ? t.problem(failure.problem) : total === null ? t.loading : total === 0 && empty;
  return (
    <div
      class="file-rows"
      ref={scroller}
      tabIndex={0}
      onScroll={({ currentTarget }) => isHidden || scrolled.set(place, currentTarget.scrollTop)}
    >
      {hint && <p class="hint">{hint}</p>}
      <ul style={{ height: `${failure ? 0 : (total ?? 0) * ROW_HEIGHT}px` }}>
        {inView.map((position) => {
          const file = failure ? undefined : at(position);
          return (
            file && (
              <li
                key={file.path}
                style={{ top: `${position * ROW_HEIGHT}px` }}
                aria-posinset={position + 1}
                aria-setsize={total ?? 0}
              >
                <Row file={file} shown={shown} />
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}

function Row({
  file: { path, kind, size: bytes, modified },
  shown,
}: {
  file: BrowsedFile;
  shown: Browsing;
}): JSX.Element {
  const name = shown.folder ? path.slice(shown.folder.length + 1) : path;
  const fact = shown.order === "newest" ? day(modified) : kind === "file" && size(bytes);
  return (
    <>
      <button
        type="button"
        class="bare file-row"
        title={name}
        onClick={() => (kind === "folder" ? enter(path) : stage({ type: "file", path }))}
      >
        {kind === "file" && isPicture(path) ? (
          <Thumbnail source={{ type: "file", path }} version={`${bytes} ${modified}`} />
        ) : (
          <Icon name={kind === "folder" ? "folder" : "file"} />
        )}
        <Path path={name} />
        <small>{fact}</small>
      </button>
      <label class="tick">
        <input
          type="checkbox"
          aria-label={words.tick(revealed(name))}
          checked={ticked.value.has(path)}
          onChange={() => toggleTick(path)}
        />
      </label>
    </>
  );
}

function TickedFiles(): JSX.Element {
  const clear = (): void => {
    ticked.value = new Set();
  };
  const ask = (): void => {
    pointAt([...ticked.value].map((path) => `“${path}”`));
    clear();
  };
  return (
    <div class="row ticked">
      <button type="button" class="small primary" onClick={ask}>
        {words.askAbout(ticked.value.size)}
      </button>
      <button type="button" class="small" onClick={clear}>
        {t.cancel}
      </button>
    </div>
  );
}
