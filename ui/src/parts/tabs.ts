/** Lets the arrow keys choose among a row of tabs. */
export function stepThroughTabs({ key, target }: KeyboardEvent): void {
  const { nextElementSibling: ArrowRight, previousElementSibling: ArrowLeft } = target as HTMLElement;
  const next = { ArrowRight, ArrowLeft }[key] as HTMLElement | null | undefined;
  next?.focus();
  next?.click();
}
