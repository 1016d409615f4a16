import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "../../parts/Icon";
import { edgesOf, positionAt, positions, rowsInView, useViewport } from "../../parts/useViewport";
import type { Exhibit, PagesKind, Showing } from "../../protocol";
import { t } from "../../words";
import { number as numberText, percent } from "../../words/format";
import { AskButton, Finder, type Found, quoted } from "../Tools";
import { Page } from "./Page";

const words = t.stage;
/** In pixels. */
const GAP = 16;
const STRIP_WIDTH = 84;
const SIDE_STEP = 300;
const PIXELS_PER_POINT = 96 / 72;
const ZOOMS = [0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3];
const LARGEST_FIT = 1.25;
const SCROLLING_PAUSE_MS = 60;
/** The pages themselves are drawn first. */
const THUMBNAIL_PAUSE_MS = 400;

type Props = Extract<Exhibit, { type: "pages" }> & { showing: Showing };

export const pageName = (kind: PagesKind, number: number): string =>
  t.documents[kind === "deck" ? "slide" : "page"](number);

export function Pages({ showing, kind, sizes, has_gaps }: Props): JSX.Element {
  const [scroller, viewport] = useViewport<HTMLDivElement>();
  const [chosenZoom, setZoom] = useState<number | null>(null);
  const [[found, foundAt], setFound] = useState<[Found | null, number]>([null, 0]);
  const [clicked, setClicked] = useState<number | null>(null);
  const widest = useMemo(() => Math.max(...sizes.map(([width]) => width)), [sizes]);
  const zoom = chosenZoom ?? Math.min(Math.max(viewport.width - 2 * GAP, 1) / widest / PIXELS_PER_POINT, LARGEST_FIT);
  const scale = zoom * PIXELS_PER_POINT;
  const edges = useMemo(() => edgesOf(sizes.map(([, height]) => height * scale + GAP)), [sizes, scale]);
  const inView = viewport.width
    ? positions(positionAt(edges, viewport.top - 200), positionAt(edges, viewport.top + viewport.height + 200) + 1)
    : [];
  const current =
    clicked !== null && inView.includes(clicked)
      ? clicked
      : positionAt(edges, viewport.top + Math.min(viewport.height, edges[1] ?? 0) / 3);
  const goTo = (page: number, points = 0): void => {
    scroller.current?.scrollTo({ top: (edges[page] ?? 0) + Math.max(points * scale - viewport.height / 3, 0) });
    setClicked(page);
  };

  // What was at the top stays there when the pages change their size.
  const lastEnd = useRef(0);
  useLayoutEffect(() => {
    const end = edges.at(-1) ?? 0;
    if (lastEnd.current) scroller.current?.scrollTo({ top: (viewport.top * end) / lastEnd.current });
    lastEnd.current = end;
  }, [scale]);
  const match = found?.on_pages[foundAt];
  useEffect(() => void (match && goTo(match.page - 1, match.frames[0]?.[1])), [match]);

  const place = (): string[] => {
    const selected =
      quoted().length > 0 && getSelection()?.anchorNode?.parentElement?.closest<HTMLElement>(".leaf")?.dataset.number;
    const number = Number(selected) || current + 1;
    // Word breaks its pages elsewhere, so a number there is only a hint.
    return [words.at[kind](number), ...quoted()];
  };
  const zoomButton = (name: string, icon: "minus" | "plus", next: number | undefined): JSX.Element => (
    <button
      type="button"
      class="bare"
      data-repeats
      aria-label={name}
      title={name}
      disabled={!next}
      onClick={() => next && setZoom(next)}
    >
      <Icon name={icon} />
    </button>
  );
  return (
    <>
      <div class="stage-tools">
        <Finder showing={showing} onFound={(found, at) => setFound([found, at])} />
        <div class="zoom">
          {zoomButton(
            words.zoomOut,
            "minus",
            ZOOMS.findLast((step) => step < zoom - 0.01),
          )}
          <button
            type="button"
            class="bare"
            title={words.fit}
            aria-label={`${percent(zoom)}. ${words.fit}`}
            onClick={() => setZoom(null)}
          >
            {percent(zoom)}
          </button>
          {zoomButton(
            words.zoomIn,
            "plus",
            ZOOMS.find((step) => step > zoom + 0.01),
          )}
        </div>
        <AskButton showing={showing} place={place} />
      </div>
      <div class="pages">
        {sizes.length > 1 && <Strip showing={showing} kind={kind} sizes={sizes} current={current} onGo={goTo} />}
        <div class="leaves" ref={scroller} tabIndex={0} onWheel={() => setClicked(null)}>
          <div style={{ height: `${(edges.at(-1) ?? 0) + GAP}px`, minWidth: `${Math.floor(widest * scale) + GAP}px` }}>
            {inView.map((page) => {
              const [width = 1, height = 1] = sizes[page] ?? [];
              const side =
                Math.ceil((Math.max(width, height) * scale * devicePixelRatio) / SIDE_STEP + 0.5) * SIDE_STEP;
              return (
                <div
                  key={page}
                  class={`leaf ${page === current && kind === "deck" ? "current" : ""}`}
                  data-number={page + 1}
                  style={{
                    top: `${(edges[page] ?? 0) + GAP}px`,
                    width: `${width * scale}px`,
                    height: `${height * scale}px`,
                  }}
                  onPointerDown={() => setClicked(page)}
                >
                  <Page
                    showing={showing}
                    number={page + 1}
                    name={pageName(kind, page + 1)}
                    side={Math.max(side, 2 * SIDE_STEP)}
                    wait={page === 0 ? 0 : SCROLLING_PAUSE_MS}
                    size={[width, height]}
                    matches={found?.on_pages.filter((own) => own.page === page + 1)}
                    current={match}
                  />
                </div>
              );
            })}
          </div>
        </div>
      </div>
      <p class="stage-foot">
        <span>{`${pageName(kind, current + 1)} / ${numberText(sizes.length)}`}</span>
        {kind !== "pdf" && <span>{has_gaps ? words.hasGaps : words.approximate}</span>}
      </p>
    </>
  );
}

function Strip({
  showing,
  kind,
  sizes,
  current,
  onGo,
}: Pick<Props, "showing" | "kind" | "sizes"> & { current: number; onGo: (page: number) => void }): JSX.Element {
  const [scroller, viewport] = useViewport<HTMLElement>();
  const [width = 1, height = 1] = sizes[0] ?? [];
  const rowHeight = Math.round(STRIP_WIDTH * Math.min(height / width, 1.6)) + 34;
  useEffect(() => {
    const top = current * rowHeight;
    if (top < viewport.top || top + rowHeight > viewport.top + viewport.height) scroller.current?.scrollTo({ top });
  }, [current]);
  return (
    <nav class="strip" ref={scroller} aria-label={words.thumbnails}>
      <div style={{ height: `${sizes.length * rowHeight}px` }}>
        {rowsInView(viewport, rowHeight, viewport.width && sizes.length).map((page) => (
          <button
            type="button"
            class="bare"
            key={page}
            style={{ top: `${page * rowHeight}px`, height: `${rowHeight}px` }}
            aria-label={pageName(kind, page + 1)}
            aria-current={page === current}
            onClick={() => onGo(page)}
          >
            <span>
              <Page showing={showing} number={page + 1} name="" side={240} wait={THUMBNAIL_PAUSE_MS} />
            </span>
            {numberText(page + 1)}
          </button>
        ))}
      </div>
    </nav>
  );
}
