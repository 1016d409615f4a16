import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_BOTTOM = 24;

interface Follow<T> {
  scroller: RefObject<T | null>;
  isFollowing: boolean;
  follow: () => void;
}

/** Keeps a scroller at its bottom as its first child grows, until the person scrolls up. */
export function useFollow<T extends HTMLElement>(): Follow<T> {
  const scroller = useRef<T>(null);
  const following = useRef(true);
  const [isFollowing, setFollowing] = useState(true);
  const lastTop = useRef(0);
  const follow = (): void => {
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    lastTop.current = scroller.current?.scrollTop ?? 0;
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const onScroll = (): void => {
      const isAtBottom = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_BOTTOM;
      // Content that grew since the last scroll also leaves the bottom, without any move up.
      following.current = isAtBottom || (following.current && element.scrollTop >= lastTop.current);
      lastTop.current = element.scrollTop;
      setFollowing(following.current);
    };
    const growth = new ResizeObserver(() => following.current && follow());
    growth.observe(element);
    growth.observe(element.firstElementChild);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => growth.disconnect();
  }, []);

  return { scroller, isFollowing, follow };
}
