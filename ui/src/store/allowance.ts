// What tasks may do and spend: the open conversation's own, or else what a new one starts with.

import type { Allowance, AppState } from "../protocol";
import { send } from "./app";
import { current } from "./conversations";

export function allowanceIn({ mode, limits }: AppState): Allowance {
  return current.value?.allowance ?? { mode, cost: limits.task_cost, tokens: limits.task_tokens };
}

export function changeAllowance({ limits }: AppState, change: Partial<Allowance>): Promise<boolean> {
  const { mode = null, cost = null, tokens = null } = change;
  if (current.value) return send({ type: "set_allowance", conversation: current.value.id, mode, cost, tokens });
  if (mode) return send({ type: "set_mode", mode });
  return send({
    type: "set_limits",
    limits: { ...limits, task_cost: cost ?? limits.task_cost, task_tokens: tokens ?? limits.task_tokens },
  });
}

/** Dollars where the price is known, and otherwise tokens. */
export function ceilingUnit({ model }: AppState): "cost" | "tokens" {
  return model && !model.rates ? "tokens" : "cost";
}
