// Where the focus and a double click go.

export function focusTaskBox(): void {
  requestAnimationFrame(() => {
    const field = document.querySelector<HTMLTextAreaElement>(".task-box textarea");
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  });
}

/**
 * The second click of a double click would act twice, or land on whatever the first put under the pointer. Only
 * buttons marked `data-repeats` take it.
 */
export function ignoreRepeatedClicks(): void {
  const swallow = (event: MouseEvent): void => {
    if (event.detail < 2 || !(event.target as Element).closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", swallow, { capture: true });
}
