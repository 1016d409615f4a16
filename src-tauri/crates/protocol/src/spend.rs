use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Money, Problem};

/// What one task may use, in all of its runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Ceiling {
    pub cost: Money,
    /// It holds where the price is unknown.
    pub tokens: u64,
    /// `tokens` holds where the price is known, too.
    pub always_tokens: bool,
    /// For the whole month, in place of the setting.
    pub month: Option<Money>,
}

/// Which ceiling paused a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Reached {
    TaskCost,
    TaskTokens,
    Month,
}

/// The person's settings for all of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Limits {
    pub task_cost: Money,
    pub task_tokens: u64,
    pub month_cost: Money,
    pub max_steps: u32,
}

impl Limits {
    pub const USUAL: Self = Self {
        task_cost: Money(2 * Money::DOLLAR.0),
        task_tokens: 1_000_000,
        month_cost: Money(20 * Money::DOLLAR.0),
        max_steps: 50,
    };
    /// What "Add $1" means where there is no price.
    pub const MORE_TOKENS: u64 = 500_000;
    /// Far above any use, and within what a page's numbers hold exactly.
    pub const LARGEST_AMOUNT: Money = Money(1_000_000 * Money::DOLLAR.0);

    pub fn checked(self) -> Result<Self, Problem> {
        let is_sound = self.task_cost.max(self.month_cost) <= Self::LARGEST_AMOUNT && self.max_steps > 0;
        if is_sound { Ok(self) } else { Err(Problem::BadAmount) }
    }

    pub fn ceiling(&self) -> Ceiling {
        Ceiling { cost: self.task_cost, tokens: self.task_tokens, always_tokens: false, month: None }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::USUAL
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct MonthSpend {
    pub spent: Money,
    /// With what was added for this month alone.
    pub limit: Money,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Total {
    /// A day as `2027-01-31`, a folder's path, a model's id or a task's title.
    pub name: String,
    pub cost: Money,
    pub tokens: u64,
    /// Tokens whose price is unknown. Those of a model on this computer aren't among them.
    pub unknown_tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SpendReport {
    /// As `2027-01`.
    pub month: String,
    pub days: Vec<Total>,
    /// Dearest first, as are the models.
    pub folders: Vec<Total>,
    pub models: Vec<Total>,
    /// By their first words, which are gone with their conversation.
    pub tasks: Vec<Total>,
    /// What caching saved, less what writing to the cache cost.
    pub saved: Money,
    /// The part of the cost for which no count came from the provider.
    pub estimated: Money,
}
