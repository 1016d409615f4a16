//! Fits the worst case of a request, or a tool's fee, under the ceilings.

use std::time::Duration;

use kalfa_model::ModelInfo;
use kalfa_protocol::{Ceiling, Charge, Live, Money, Provider, Rates, Reached, Spend, Tokens};

use super::{Halt, Journal, Task};
use crate::log::{MonthLeft, Reservation};

/// A shorter reply would hardly hold one call.
const SMALLEST_USEFUL_OUTPUT: u64 = 256;
const RETRY_RESERVING: Duration = Duration::from_millis(100);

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

impl Task {
    /// Reserves the charge that `fit` gives, under the ceilings as they are now. The ledger shows it under `name`.
    pub(super) async fn reserve(
        &self,
        journal: &Journal,
        name: &str,
        mut fit: impl FnMut(&Ceiling, &Spend, MonthLeft) -> Result<Charge, NoRoom>,
    ) -> Result<(Reservation, Charge), Halt> {
        let conversation = journal.conversation();
        let spent = conversation.tasks.last().map(|task| task.spend).unwrap_or_default();
        loop {
            let ceiling = self.terms_now()?.ceiling;
            match self.engine.log.reserve(conversation, name, ceiling.month, |month| fit(&ceiling, &spent, month))? {
                Ok(reserved) => return Ok(reserved),
                Err(NoRoom::Reached(reached)) => return Err(Halt::Reached(reached)),
                Err(NoRoom::Yet) => journal.show(Live::WaitingForBudget),
            }
            self.control.unless_stopped(tokio::time::sleep(RETRY_RESERVING)).await?;
            // One that belongs to a crashed task would never be settled.
            self.engine.settle_abandoned()?;
        }
    }

    /// `worst` is the most that a tool can cost.
    pub async fn reserve_fee(&self, journal: &Journal, tool: &str, worst: &Charge) -> Result<Reservation, Halt> {
        let (fee, tokens) = (worst.cost.unwrap_or_default(), worst.tokens.total());
        let fit = |ceiling: &Ceiling, spent: &Spend, month: MonthLeft| {
            let counts_tokens = worst.rates.is_none() || ceiling.always_tokens;
            match () {
                () if fee.0 > ceiling.cost.0.saturating_sub(spent.cost.0) => Err(NoRoom::Reached(Reached::TaskCost)),
                () if counts_tokens && tokens > ceiling.tokens.saturating_sub(spent.tokens.total()) => {
                    Err(NoRoom::Reached(Reached::TaskTokens))
                }
                () if fee > month.at_most => Err(NoRoom::Reached(Reached::Month)),
                () if fee > month.at_least => Err(NoRoom::Yet),
                () => Ok(worst.clone()),
            }
        };
        Ok(self.reserve(journal, tool, fit).await?.0)
    }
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
