import type { JSX } from "preact";
import { Icon } from "./Icon";

interface Step {
  name: string;
  /** Missing where there is nothing further. */
  act?: () => void;
}

export function Stepper({ text, back, on }: { text: string; back: Step; on: Step }): JSX.Element {
  const button = ({ name, act }: Step, icon: "back" | "right"): JSX.Element => (
    <button type="button" class="bare" data-repeats aria-label={name} title={name} disabled={!act} onClick={act}>
      <Icon name={icon} />
    </button>
  );
  return (
    <div class="stepper">
      {button(back, "back")}
      {text}
      {button(on, "right")}
    </div>
  );
}
