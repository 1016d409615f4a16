import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { setConversationWidth, shellFacts } from "../shell";
import { t } from "../words";

/** In pixels. The style sheet keeps to the same limits when the window shrinks. */
const NARROWEST = 320;
const NARROWEST_STAGE = 420;
const USUAL = 380;
const STEP = 24;

export function Divider(): JSX.Element {
  const [width, setWidth] = useState<number | null>(null);
  const widest = Math.max(innerWidth - NARROWEST_STAGE, NARROWEST);
  const now = Math.min(width ?? USUAL, widest);
  const move = (wanted: number): number => {
    const next = Math.round(Math.min(Math.max(wanted, NARROWEST), widest));
    document.documentElement.style.setProperty("--conversation", `${next}px`);
    setWidth(next);
    return next;
  };
  useEffect(() => void shellFacts().then(({ conversation_width: kept }) => kept && move(kept)), []);

  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const wanted = { ArrowLeft: now - STEP, ArrowRight: now + STEP, Home: NARROWEST, End: widest }[key];
    if (wanted !== undefined) void setConversationWidth(move(wanted));
  };
  return (
    <hr
      class="divider"
      tabIndex={0}
      aria-label={t.stage.divider}
      aria-orientation="vertical"
      aria-valuenow={now}
      aria-valuemin={NARROWEST}
      aria-valuemax={widest}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && move(event.clientX)}
      onPointerUp={() => setConversationWidth(now)}
      onDblClick={() => setConversationWidth(move(now === USUAL ? innerWidth / 2 : USUAL))}
    />
  );
}
