import type { Effort, Reached, Tokens } from "../../protocol";
import { compact, number } from "../format";

export const spend = {
  tab: "Spend",
  task: "This task",
  conversation: "Conversation",
  month: "This month",
  unknown: "Price unknown",
  local: "On this computer",
  of: (ceiling: string): string => `of ${ceiling}`,
  limit: (ceiling: string): string => `Limit ${ceiling}`,
  tokens: (count: number): string => `${compact(count)} ${count === 1 ? "token" : "tokens"}`,
  breakdown: (tokens: Tokens): string =>
    `Tokens: ${number(tokens.input)} sent, ${number(tokens.cache_read)} read from the cache, ` +
    `${number(tokens.cache_write)} written to it, ${number(tokens.output)} received`,

  ceiling: {
    menu: "Ceiling",
    upTo: (ceiling: string): string => `Up to ${ceiling}`,
    other: "Another amount…",
    note: "A task pauses before it could pass this.",
    noteRunning: "A change holds from the next step. A reply that is under way is still paid for.",
    passed: (ceiling: string): string =>
      `This task cost more than its ceiling of ${ceiling}. The provider billed more than Kalfa allowed for, or the ceiling was lowered since.`,
    dollars: "Dollars for each task",
    tokens: "Tokens for each task",
    noPrice: (model: string, tokens: string): string =>
      `Kalfa doesn’t know the price of ${model}, so it can’t keep a ceiling in dollars. A task pauses at ${tokens}.`,
  },

  pause: {
    title: {
      task_cost: "Paused at this task’s ceiling",
      task_tokens: "Paused at this task’s token ceiling",
      month: "Paused at this month’s ceiling",
    } satisfies Record<Reached, string>,
    lead: "The next step could have cost more than is left. Nothing is lost.",
    add: {
      task_cost: "Add $1 and continue",
      task_tokens: "Add 500K tokens and continue",
      month: "Add $1 to this month and continue",
    } satisfies Record<Reached, string>,
    keep: "Stop and keep",
    change: "Change the ceiling",
    month: (spent: string, limit: string): string => `This month: ${spent} of ${limit}.`,
    waiting: "Waiting for other tasks, which may need the rest of this month’s ceiling…",
  },

  limits: {
    title: "Ceilings",
    task_cost: "Each task, in dollars",
    month_cost: "Each month, in dollars",
    task_tokens: "Tokens, if the price is unknown",
    max_steps: "Steps before a pause",
    scope: "A new conversation starts with these ceilings for a task. Change an open one’s under its task box.",
    badAmount: "Enter an amount such as 2 or 0.50, up to a million.",
    badCount: "Enter a whole number from 1 up.",
  },

  price: {
    enter: "Enter its price",
    change: "Change its price…",
    title: (model: string): string => `The price of ${model}`,
    lead: "Dollars for a million tokens, from the provider’s price list. Ceilings are only as right as these.",
    input: "Input",
    output: "Output",
    save: "Save",
    forget: "Forget this price",
  },

  report: {
    earlier: "Earlier month",
    later: "Later month",
    none: "Nothing was spent in this month.",
    byDay: "Spend by day",
    tasks: "By task",
    deleted: "A deleted task",
    folders: "By folder",
    models: "By model",
    carried: "From an earlier history",
    saved: (amount: string): string => `Caching saved ${amount}.`,
    estimated: (amount: string): string => `${amount} is estimated, as no count came for some requests.`,
    unknown: (tokens: string): string => `${tokens} had no known price, and aren’t in the total.`,
    export: "Export as CSV…",
    exportTitle: "Export spend",
    exported: "Exported.",
  },

  effort: {
    menu: "Effort",
    auto: "Auto",
    name: { low: "Low", medium: "Medium", high: "High", xhigh: "Very high", max: "Maximum" } satisfies Record<
      Effort,
      string
    >,
    note: "More effort thinks longer, and costs more.",
  },
};
