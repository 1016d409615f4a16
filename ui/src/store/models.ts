// The models that each connected provider offers.

import { signal } from "@preact/signals";
import type { Failure, ModelOption, Provider } from "../protocol";
import { request } from "../shell";
import type { Loaded } from "./files";

export const models = signal<Partial<Record<Provider, Loaded<ModelOption[]>>>>({});

/** The last list stays on screen until the new one is there. */
export async function loadModels(provider: Provider): Promise<void> {
  const loaded = await request({ type: "list_models", provider }).then(
    (response) => ({ value: response.models }),
    (failure: Failure) => ({ failure }),
  );
  models.value = { ...models.value, [provider]: loaded };
}
