import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** The part of a scrolling element that is in view, in pixels. */
export interface Viewport {
  top: number;
  left: number;
  width: number;
  height: number;
}

export function useViewport<Scroller extends HTMLElement>(): [RefObject<Scroller | null>, Viewport] {
  const scroller = useRef<Scroller>(null);
  const [viewport, setViewport] = useState<Viewport>({ top: 0, left: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = (): void => {
      const { scrollTop: top, scrollLeft: left, clientWidth: width, clientHeight: height } = element;
      if (width > 0) setViewport({ top, left, width, height });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, []);
  return [scroller, viewport];
}

/** From `first` up to, and without, `end`. */
export const positions = (first: number, end: number): number[] =>
  Array.from({ length: Math.max(end - first, 0) }, (_, index) => first + index);

/** Those of `count` rows of one height that are in view, and a few around them. */
export function rowsInView({ top, height }: Viewport, rowHeight: number, count: number): number[] {
  return positions(
    Math.max(Math.floor(top / rowHeight) - 4, 0),
    Math.min(Math.ceil((top + height) / rowHeight) + 4, count),
  );
}

/** Where each of these lengths starts when they follow each other, and where the last ends. */
export function edgesOf(lengths: number[]): number[] {
  let sum = 0;
  return [0, ...lengths].map((length) => {
    sum += length;
    return sum;
  });
}

/** The position of the length that holds the offset, or the nearest. */
export function positionAt(edges: number[], offset: number): number {
  return Math.max(
    Math.min(
      edges.findLastIndex((edge) => edge <= offset),
      edges.length - 2,
    ),
    0,
  );
}
