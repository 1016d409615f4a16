import type { ModelOption, Spend } from "../protocol";
import { runsElsewhere } from "../settings/providerNames";
import { t } from "../words";
import { cost, money } from "../words/format";

export function costText(spend: Spend): string {
  if (spend.unpriced && !spend.unknown) return spend.cost > 0 ? money(spend.cost) : t.spend.local;
  return cost(spend) ?? t.spend.unknown;
}

export function priceText(option: ModelOption): string {
  const { rates, is_local } = option;
  if (runsElsewhere(option)) return t.connect.runsElsewhere;
  if (rates) return t.model.price(money(rates.input), money(rates.output));
  return is_local ? t.spend.local : t.spend.unknown;
}
