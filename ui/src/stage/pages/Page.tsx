import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Spinner } from "../../parts/Icon";
import type { PageMatch, Showing, Shown } from "../../protocol";
import { type Loaded, settled } from "../../store/loading";
import { showPart } from "../../store/stage";
import { t } from "../../words";
import "../../styles/pages.css";

interface Props {
  showing: Showing;
  number: number;
  name: string;
  /** The longer side of its picture, in pixels. */
  side: number;
  /** How long it must stay in view before it is drawn. */
  wait: number;
  /** In points. With it, its text can be selected. */
  size?: [number, number];
  matches?: PageMatch[];
  current?: PageMatch;
}

export function Page({ showing, number, name, side, wait, size, matches = [], current }: Props): JSX.Element {
  const [loaded, setLoaded] = useState<Loaded<Extract<Shown, { type: "page" }>>>(null);
  useEffect(() => {
    let isWanted = true;
    const draw = async (): Promise<void> => {
      const drawn = await settled(showPart(showing, { type: "page", number, side }));
      if (isWanted) setLoaded(drawn);
    };
    const timer = setTimeout(draw, wait);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [showing.version, number, side]);

  if (!loaded) return <Spinner />;
  if ("failure" in loaded) return <small>{t.stage.notDrawn}</small>;
  const { data_url, lines } = loaded.value;
  return (
    <>
      <img src={data_url} alt={name} draggable={false} />
      {size && (
        <svg viewBox={`0 0 ${size.join(" ")}`} role="none">
          {matches.flatMap((match, index) =>
            match.frames.map(([x, y, width, height]) => (
              <rect
                key={`${index} ${x} ${y}`}
                class={match === current ? "current" : ""}
                {...{ x, y, width, height }}
              />
            )),
          )}
          {lines.map(({ text, frame: [x, y, width, height] }, index) => (
            <text
              key={index}
              x={x}
              y={y + height * 0.78}
              font-size={Math.min(height * 0.9, width)}
              textLength={width}
              lengthAdjust="spacingAndGlyphs"
            >
              {`${text} `}
            </text>
          ))}
        </svg>
      )}
    </>
  );
}
