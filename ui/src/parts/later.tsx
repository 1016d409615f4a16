import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";

/** After the window is up, and before most people have clicked anything. */
const LOAD_AFTER_MS = 1500;

/** A component that the first screen can do without, so its code doesn't delay that. */
export function later<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const start = async (): Promise<void> => {
    loaded.value = await load();
  };
  setTimeout(start, LOAD_AFTER_MS);
  return (props) => {
    const Component = loaded.value;
    if (!Component) void start();
    return Component && <Component {...props} />;
  };
}
