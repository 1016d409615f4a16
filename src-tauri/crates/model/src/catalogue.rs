//! What Kalfa knows about models. The bundled facts are in `models.json`.

use std::sync::LazyLock;

use kalfa_protocol::{Effort, ModelOption, ModelRef, Money, Preset, Provider, Rates};
use serde::{Deserialize, Serialize};

use crate::quirks;

/// Room for a long file, yet little enough that a small OpenRouter balance covers the worst case.
const USUAL_OUTPUT_LIMIT: u64 = 32_000;
/// Every current Claude model takes this one.
const CLAUDE_OUTPUT_LIMIT: u64 = 64_000;
/// A ceiling needs a limit on every request, and few servers refuse this one.
const MODEST_OUTPUT_LIMIT: u64 = 8_000;
/// The tools and the instructions alone take about 1,500 tokens.
const SMALLEST_USEFUL_CONTEXT: u64 = 8_000;
/// What OpenRouter adds where the person has brought a key of their own, which only its reply tells.
const OWN_KEY_FEE_PERCENT: u64 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelInfo {
    pub provider: Provider,
    pub id: String,
    pub name: String,
    pub preset: Option<Preset>,
    /// In tokens, as is `max_output`.
    pub context: Option<u64>,
    pub max_output: Option<u64>,
    #[serde(default)]
    pub(crate) adaptive_thinking: bool,
    /// Over Chat Completions, it calls tools only with `reasoning_effort: "none"`.
    #[serde(default)]
    pub(crate) tools_need_no_reasoning: bool,
    #[serde(default)]
    pub(crate) pictures: bool,
    /// Whether it takes PDFs, where its provider says.
    pub(crate) pdfs: Option<bool>,
    #[serde(default)]
    pub(crate) efforts: Vec<Effort>,
    /// The request parameters that it takes, where its provider lists them.
    pub(crate) parameters: Option<Vec<String>>,
    /// It runs on this computer.
    #[serde(default)]
    pub is_local: bool,
    /// A server on this computer offers it, and only passes its requests on.
    #[serde(default)]
    pub runs_elsewhere: bool,
    /// After a tool's result, only the model itself may speak.
    #[serde(default)]
    pub is_strict_about_order: bool,
    /// The person entered the price.
    #[serde(default)]
    own_price: bool,
    /// Empty when the price is unknown.
    pub(crate) prices: Vec<Tier>,
}

/// What a model takes besides text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sight {
    pub pictures: bool,
    pub pdfs: bool,
}

/// USD per million tokens, for prompts of more than `above` tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tier {
    pub above: Option<u64>,
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

pub fn bundled_models(provider: Provider) -> impl Iterator<Item = &'static ModelInfo> {
    static MODELS: LazyLock<Vec<ModelInfo>> =
        LazyLock::new(|| serde_json::from_str(include_str!("../models.json")).expect("models.json is tested"));
    MODELS.iter().filter(move |model| model.provider == provider)
}

impl ModelInfo {
    /// A model of which only the id is known. It still runs.
    pub fn unlisted(model: &ModelRef) -> Self {
        Self {
            provider: model.provider,
            id: model.id.clone(),
            name: model.id.clone(),
            preset: None,
            context: None,
            max_output: None,
            adaptive_thinking: false,
            tools_need_no_reasoning: false,
            pictures: quirks::SEEING.iter().any(|family| model.id.contains(family)),
            pdfs: None,
            efforts: Vec::new(),
            parameters: None,
            is_local: model.provider == Provider::Local,
            runs_elsewhere: quirks::RUN_ELSEWHERE.iter().any(|end| model.id.ends_with(end)),
            is_strict_about_order: quirks::STRICT_ABOUT_ORDER.iter().any(|family| model.id.contains(family)),
            own_price: false,
            prices: Vec::new(),
        }
    }

    /// Also finds a dated id, such as `claude-haiku-4-5-20251001`.
    pub fn bundled(model: &ModelRef) -> Option<Self> {
        let is_date = |suffix: &str| suffix.len() == 8 && suffix.bytes().all(|byte| byte.is_ascii_digit());
        let undated = model.id.rsplit_once('-').filter(|(_, suffix)| is_date(suffix)).map_or(&*model.id, |(id, _)| id);
        let found = bundled_models(model.provider).find(|known| known.id == undated)?;
        Some(Self { id: model.id.clone(), preset: found.preset.filter(|_| found.id == model.id), ..found.clone() })
    }

    pub fn model_ref(&self) -> ModelRef {
        ModelRef { provider: self.provider, id: self.id.clone() }
    }

    pub fn option(&self) -> ModelOption {
        ModelOption {
            model: self.model_ref(),
            name: self.name.clone(),
            preset: self.preset,
            rates: self.rates(0),
            own_price: self.own_price,
            context: self.context,
            is_too_small: self.context.is_some_and(|context| context < SMALLEST_USEFUL_CONTEXT),
            takes_pictures: self.pictures,
            efforts: self.efforts.clone(),
            is_local: self.is_local && self.prices.is_empty(),
        }
    }

    /// Takes the person's price, unless a better one is known. Cached tokens then count in full.
    pub fn or_priced(mut self, price: Option<(Money, Money)>) -> Self {
        if let Some((input, output)) = price.filter(|_| self.prices.is_empty()) {
            let (input, output) = (input.usd(), output.usd());
            let cache_write = if self.is_claude() { input * 1.25 } else { input };
            self.prices = vec![Tier { above: None, input, output, cache_read: input, cache_write }];
            self.own_price = true;
        }
        self
    }

    pub fn is_claude(&self) -> bool {
        self.provider == Provider::Anthropic || self.id.contains("claude") || self.id.contains("anthropic/")
    }

    pub fn sight(&self) -> Sight {
        let is_first_party = self.provider == Provider::Anthropic || Self::bundled(&self.model_ref()).is_some();
        Sight { pictures: self.pictures, pdfs: self.pdfs.unwrap_or(self.pictures && is_first_party && !self.is_local) }
    }

    pub fn takes(&self, parameter: &str) -> bool {
        self.parameters.as_ref().is_none_or(|names| names.iter().any(|name| name == parameter))
    }

    /// The level to send: the nearest that it has to the chosen one, or else Auto's.
    pub fn effort(&self, chosen: Option<Effort>, is_first_step: bool) -> Option<Effort> {
        let has = |level| self.efforts.contains(&level);
        let wanted = match chosen {
            Some(level) => level,
            // A change of level would empty Claude's cache.
            None if self.is_claude() => Effort::Medium,
            None if has(Effort::High) && has(Effort::Low) => [Effort::Low, Effort::High][usize::from(is_first_step)],
            None => return None,
        };
        self.efforts.iter().copied().min_by_key(|level| ((*level as u8).abs_diff(wanted as u8), *level))
    }

    /// The dearest rates for any prompt of up to so many tokens, in any state of the cache.
    pub fn worst_rates(&self, most_tokens: u64) -> Option<Rates> {
        let sizes =
            self.prices.iter().map(|tier| tier.above.map_or(0, |above| above.saturating_add(1)).min(most_tokens));
        let all: Vec<Rates> = sizes.map(|size| self.rates(size)).collect::<Option<_>>()?;
        let fee = if self.provider == Provider::OpenRouter { OWN_KEY_FEE_PERCENT } else { 0 };
        let with_fee = |rate: Money| Money(rate.0.saturating_add(rate.0.div_ceil(100) * fee));
        let input = with_fee(all.iter().map(|rates| rates.input.max(rates.cache_write).max(rates.cache_read)).max()?);
        let output = with_fee(all.iter().map(|rates| rates.output).max()?);
        Some(Rates { input, cache_read: input, cache_write: input, output })
    }

    pub fn rates(&self, prompt_tokens: u64) -> Option<Rates> {
        let reached = self.prices.iter().filter(|tier| tier.above.is_none_or(|above| prompt_tokens > above));
        let tier = reached.max_by_key(|tier| tier.above)?;
        Some(Rates {
            input: Money::from_usd(tier.input)?,
            cache_read: Money::from_usd(tier.cache_read)?,
            cache_write: Money::from_usd(tier.cache_write)?,
            output: Money::from_usd(tier.output)?,
        })
    }

    /// The output limit to ask for, doubled for each reply just cut.
    pub fn output_limit(&self, cuts: u32) -> u64 {
        let (first, most) = match (self.max_output, self.provider) {
            (Some(most), _) => (USUAL_OUTPUT_LIMIT, most),
            (None, Provider::Anthropic | Provider::OpenRouter) => (USUAL_OUTPUT_LIMIT, CLAUDE_OUTPUT_LIMIT),
            (None, Provider::OpenAi | Provider::Local) => (MODEST_OUTPUT_LIMIT, USUAL_OUTPUT_LIMIT),
        };
        (first << cuts.min(8)).min(most)
    }

    /// The most that a reply can hold, for a model that takes no limit.
    pub fn unlimited_output(&self) -> Option<u64> {
        let takes_limit = self.takes("max_tokens") || self.takes("max_completion_tokens");
        self.max_output.or(self.context).filter(|_| !takes_limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claude(id: &str) -> Option<ModelInfo> {
        ModelInfo::bundled(&ModelRef { provider: Provider::Anthropic, id: id.into() })
    }

    #[test]
    fn every_provider_has_three_priced_presets() {
        for provider in [Provider::Anthropic, Provider::OpenRouter, Provider::OpenAi] {
            let presets: Vec<_> = bundled_models(provider).filter_map(|model| model.preset).collect();
            assert_eq!(presets, [Preset::Quick, Preset::Balanced, Preset::Best]);
            assert!(bundled_models(provider).all(|model| model.rates(0).is_some()));
        }
    }

    #[test]
    fn a_long_prompt_moves_to_the_dearer_tier() {
        let haiku = claude("claude-haiku-5-5").unwrap();
        assert_eq!(haiku.rates(100_000).unwrap().input, Money(100_000_000));
        assert_eq!(haiku.rates(100_001).unwrap().input, Money(500_000_000));
    }

    #[test]
    fn the_worst_case_is_a_cache_write_at_the_dearest_tier_in_reach() {
        let haiku = claude("claude-haiku-5-5").unwrap();
        assert_eq!(
            [100_000, 100_001].map(|size| haiku.worst_rates(size).unwrap().input),
            [125_000_000, 625_000_000].map(Money)
        );
    }

    #[test]
    fn an_effort_is_one_that_the_model_has() {
        let opus = claude("claude-opus-4-5").unwrap();
        assert_eq!(opus.effort(Some(Effort::Max), true), Some(Effort::High));
        assert_eq!([true, false].map(|is_first| opus.effort(None, is_first)), [Some(Effort::Medium); 2]);
        assert_eq!(claude("claude-haiku-4-5").unwrap().effort(Some(Effort::Low), true), None);
    }

    #[test]
    fn a_dated_id_has_its_models_price_but_a_newer_model_has_none() {
        assert_eq!(claude("claude-haiku-4-5-20251001").unwrap().rates(0).unwrap().output, Money(5_000_000_000));
        assert_eq!(claude("claude-sonnet-5-9"), None);
    }

    #[test]
    fn the_output_limit_grows_after_cuts_up_to_the_models_own() {
        let sonnet = claude("claude-sonnet-5-6").unwrap();
        assert_eq!([0, 1, 2, 3].map(|cuts| sonnet.output_limit(cuts)), [32_000, 64_000, 128_000, 128_000]);
    }
}
