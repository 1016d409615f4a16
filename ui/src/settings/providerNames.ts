import type { Connection, ModelOption } from "../protocol";
import { t } from "../words";

export const OPENAI_SERVER = "https://api.openai.com/v1";

/** OpenAI shares its place with the other servers that speak as it does. */
export function providerName({ provider, server }: Connection): string {
  return t.provider[provider === "openai" && server !== OPENAI_SERVER ? "other" : provider];
}

/** A server on this computer offers it, and only passes its requests on. */
export const runsElsewhere = ({ model, is_local, rates }: ModelOption): boolean =>
  model.provider === "local" && !is_local && rates === null;
