// Fragments come far faster than they can be read, and drawing each would make typing lag.

const USUAL_GAP_MS = 50;
const GAP_WHILE_TYPING_MS = 400;
const TYPING_MS = 1000;

/** Returns a function that has `draw` called soon. While someone types, that is just after a key has been drawn. */
export function paced(draw: () => void): () => void {
  let [timer, drawnAt, typedAt] = [0, 0, -TYPING_MS];
  const run = (): void => {
    clearTimeout(timer);
    [timer, drawnAt] = [0, performance.now()];
    draw();
  };
  addEventListener("input", () => {
    typedAt = performance.now();
    if (!timer) return;
    clearTimeout(timer);
    requestAnimationFrame(() => setTimeout(run));
  });
  return () => {
    const now = performance.now();
    timer ||= setTimeout(run, drawnAt + (now - typedAt < TYPING_MS ? GAP_WHILE_TYPING_MS : USUAL_GAP_MS) - now);
  };
}
