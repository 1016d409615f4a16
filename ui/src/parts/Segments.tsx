import type { JSX } from "preact";

interface Props<Choice extends string> {
  name: string;
  /** Each choice's label, in their order. */
  labels: Record<Choice, string>;
  chosen: Choice;
  onChoose: (choice: Choice) => void;
}

export function Segments<Choice extends string>({ name, labels, chosen, onChoose }: Props<Choice>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={name}>
      {(Object.keys(labels) as Choice[]).map((choice) => (
        <button type="button" key={choice} aria-pressed={choice === chosen} onClick={() => onChoose(choice)}>
          {labels[choice]}
        </button>
      ))}
    </fieldset>
  );
}
