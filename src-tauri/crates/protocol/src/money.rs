use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Billionths of a US dollar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Money(pub u64);

impl Money {
    pub const DOLLAR: Self = Self(1_000_000_000);
    const PER_DOLLAR: f64 = 1e9;

    /// `None` for what is no amount, such as the `-1` that stands for "it depends".
    pub fn from_usd(usd: f64) -> Option<Self> {
        (usd.is_finite() && usd >= 0.0).then(|| Self((usd * Self::PER_DOLLAR).round() as u64))
    }

    pub fn usd(self) -> f64 {
        self.0 as f64 / Self::PER_DOLLAR
    }
}

/// The four classes don't overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Tokens {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl Tokens {
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    pub fn total(&self) -> u64 {
        self.prompt().saturating_add(self.output)
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.output = self.output.saturating_add(other.output);
    }
}

/// What a million tokens of each class cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Rates {
    pub input: Money,
    pub cache_read: Money,
    pub cache_write: Money,
    pub output: Money,
}

impl Rates {
    pub fn cost(&self, tokens: &Tokens) -> Money {
        let classes = [
            (tokens.input, self.input),
            (tokens.cache_read, self.cache_read),
            (tokens.cache_write, self.cache_write),
            (tokens.output, self.output),
        ];
        let parts = classes.iter().map(|(count, rate)| u128::from(*count) * u128::from(rate.0));
        Money(parts.fold(0, u128::saturating_add).div_ceil(1_000_000).try_into().unwrap_or(u64::MAX))
    }
}

/// What one request to a model cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Charge {
    pub tokens: Tokens,
    /// `None` when the price is unknown.
    pub cost: Option<Money>,
    /// The price then in force.
    pub rates: Option<Rates>,
    /// The provider's own count never arrived.
    pub estimated: bool,
    /// The model ran on this computer.
    pub local: bool,
}

impl Charge {
    /// An amount for which there is no count of tokens.
    pub fn flat(cost: Money, estimated: bool) -> Self {
        Self { tokens: Tokens::default(), cost: Some(cost), rates: None, estimated, local: false }
    }
}

/// A sum of charges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Spend {
    pub tokens: Tokens,
    /// The sum of the charges that had a price.
    pub cost: Money,
    /// Some charge had no price, so `cost` is only a lower bound.
    pub unpriced: bool,
    /// Some charge without a price came from a model elsewhere than on this computer.
    pub unknown: bool,
    pub estimated: bool,
}

impl Spend {
    pub fn add(&mut self, charge: &Charge) {
        self.tokens += charge.tokens;
        self.cost.0 = self.cost.0.saturating_add(charge.cost.unwrap_or_default().0);
        self.unpriced |= charge.cost.is_none();
        self.unknown |= charge.cost.is_none() && !charge.local;
        self.estimated |= charge.estimated;
    }

    pub fn usd(&self) -> Option<f64> {
        (!self.unpriced).then(|| self.cost.usd())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_its_own_rate() {
        let [input, cache_read, cache_write, output] = [3.0, 0.3, 3.75, 15.0].map(|usd| Money::from_usd(usd).unwrap());
        let tokens = Tokens { input: 2000, cache_read: 10_000, cache_write: 800, output: 100 };
        assert_eq!(Rates { input, cache_read, cache_write, output }.cost(&tokens), Money(13_500_000));
    }

    #[test]
    fn one_unpriced_charge_makes_the_sum_unknown() {
        let mut spend = Spend::default();
        let priced = Charge {
            tokens: Tokens::default(),
            cost: Some(Money(500_000_000)),
            rates: None,
            estimated: false,
            local: false,
        };
        spend.add(&priced);
        assert_eq!(spend.usd(), Some(0.5));
        spend.add(&Charge { cost: None, ..priced });
        assert_eq!(spend.usd(), None);
    }

    #[test]
    fn a_negative_price_is_no_price() {
        assert_eq!(Money::from_usd(-1.0), None);
        assert_eq!(Money::from_usd(f64::NAN), None);
    }
}
