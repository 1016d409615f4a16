import type { JSX } from "preact";

const PATHS = {
  ask: "M2.5 3h11v8h-6L5 13.5V11H2.5z",
  back: "M10 3.5 5.5 8l4.5 4.5",
  check: "m3 8.5 3.2 3.2L13 4.5",
  clip: "m13 7.3-5 5a3 3 0 0 1-4.3-4.3l5.2-5.2a2 2 0 0 1 2.9 2.9L6.7 10.8a1 1 0 0 1-1.5-1.5L9.8 4.7",
  close: "m4 4 8 8m0-8-8 8",
  copy: "M5.5 5.5h8v8h-8zm-3 5v-8h8",
  list: "M2.5 4h11M2.5 8h11m-11 4h11",
  more: "M3 8h.2M8 8h.2M13 8h.2",
  down: "m4 6 4 4 4-4",
  file: "M4 1.8h5l3.3 3.3v9.1H4zM8.8 2v3.3H12",
  folder: "M1.8 3.5h4.4l1.5 1.7h6.5v7.6H1.8z",
  minus: "M4 8h8",
  redo: "M10 3.5 13 6.5l-3 3m3-3H6.2a3.2 3.2 0 0 0 0 6.4H8",
  undo: "M6 3.5 3 6.5l3 3m-3-3h6.8a3.2 3.2 0 0 1 0 6.4H8",
  panel: "M2 3h12v10H2zm8 0v10",
  plus: "M8 3.5v9M3.5 8h9",
  reload: "M13 8a5 5 0 1 1-1.6-3.7L13 5.8m0-3v3h-3",
  right: "m6 4 4 4-4 4",
  send: "M8 13V3.5M4 7.2l4-4 4 4",
  stop: "M4.5 4.5h7v7h-7z",
  warning: "M8 3.5v5.5m0 3v.2",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Spinner(): JSX.Element {
  return <span class="spinner" aria-hidden="true" />;
}
