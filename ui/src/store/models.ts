// The models that each connected provider offers.

import { signal } from "@preact/signals";
import type { ModelOption, Provider } from "../protocol";
import { request } from "../shell";
import { type Loaded, settled } from "./loading";

export const models = signal<Partial<Record<Provider, Loaded<ModelOption[]>>>>({});

/** The last list stays on screen until the new one is there. */
export async function loadModels(provider: Provider): Promise<void> {
  const loaded = await settled(request({ type: "list_models", provider }).then((response) => response.models));
  models.value = { ...models.value, [provider]: loaded };
}
