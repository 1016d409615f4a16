import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";

/** After the window is up, and before most people have clicked anything. */
const LOAD_AFTER_MS = 1500;

type Load<Props> = () => Promise<FunctionComponent<Props>>;

/** A component that the first screen can do without, so its code doesn't delay that. */
export function later<Props extends object>(load: Load<Props>): FunctionComponent<Props> {
  return onDemand(load, LOAD_AFTER_MS);
}

/** Its code is loaded when it is first drawn, or else after `wait`. */
export function onDemand<Props extends object>(load: Load<Props>, wait?: number): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const start = async (): Promise<void> => {
    loaded.value = await load();
  };
  if (wait) setTimeout(start, wait);
  return (props) => {
    const Component = loaded.value;
    if (!Component) void start();
    return Component && <Component {...props} />;
  };
}
