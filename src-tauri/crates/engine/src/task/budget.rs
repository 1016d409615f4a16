//! Fits a request's worst case under the ceilings.

use kalfa_model::ModelInfo;
use kalfa_protocol::{Ceiling, Charge, Money, Provider, Rates, Reached, Spend, Tokens};

use crate::log::MonthLeft;

/// A shorter reply would hardly hold one call.
const SMALLEST_USEFUL_OUTPUT: u64 = 256;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum NoRoom {
    Reached(Reached),
    /// There may be room once the requests under way are settled.
    Yet,
}

pub(super) struct Want<'a> {
    pub model: &'a ModelInfo,
    pub most_prompt: u64,
    pub output: u64,
}

pub(super) struct Fit {
    pub worst: Charge,
    /// The ceiling that lowered the output limit.
    pub lowered_by: Option<Reached>,
}

impl Want<'_> {
    pub fn fit(&self, ceiling: &Ceiling, spent: &Spend, month: MonthLeft) -> Result<Fit, NoRoom> {
        let rates = self.model.worst_rates(self.most_prompt);
        let unlimited = self.model.unlimited_output();
        let (wanted, least) =
            unlimited.map_or((self.output, self.output.min(SMALLEST_USEFUL_OUTPUT)), |all| (all, all));
        let counts_tokens = rates.is_none() || ceiling.always_tokens;
        let tokens_left = ceiling.tokens.saturating_sub(spent.tokens.total());

        let affordable = |left: Money| self.affordable(rates, left);
        let by_tokens = if counts_tokens { tokens_left.saturating_sub(self.most_prompt) } else { u64::MAX };
        let allowed = [
            (affordable(Money(ceiling.cost.0.saturating_sub(spent.cost.0))), Reached::TaskCost),
            (by_tokens, Reached::TaskTokens),
            (affordable(month.at_most), Reached::Month),
        ];
        let (most, reached) = allowed.into_iter().min_by_key(|(output, _)| *output).unwrap_or(allowed[0]);
        let output = most.min(wanted);
        if output < least {
            return Err(NoRoom::Reached(reached));
        }
        // Waiting a moment is better than a reply that is cut for money that may never be spent.
        if affordable(month.at_least) < output {
            return Err(NoRoom::Yet);
        }
        let tokens = Tokens { input: self.most_prompt, output, ..Tokens::default() };
        let cost = rates.map(|rates| rates.cost(&tokens));
        let worst = Charge { tokens, cost, rates, estimated: true, local: self.model.is_local };
        Ok(Fit { worst, lowered_by: (output < wanted).then_some(reached) })
    }

    /// How long a reply `left` pays for, after the prompt.
    fn affordable(&self, rates: Option<Rates>, left: Money) -> u64 {
        let Some(rates) = rates else {
            // OpenRouter names a cost afterwards even where it has no price, so a spent ceiling still ends the task.
            return if left.0 == 0 && self.model.provider == Provider::OpenRouter { 0 } else { u64::MAX };
        };
        let prompt = rates.cost(&Tokens { input: self.most_prompt, ..Tokens::default() });
        let Some(rest) = left.0.checked_sub(prompt.0) else { return 0 };
        let output = (u128::from(rest) * 1_000_000).checked_div(rates.output.0.into());
        output.and_then(|output| output.try_into().ok()).unwrap_or(u64::MAX)
    }
}
