//! What Kalfa knows about models. The bundled facts are in `models.json`.

use std::sync::LazyLock;

use kalfa_protocol::{ModelOption, ModelRef, Money, Preset, Provider, Rates};
use serde::Deserialize;

/// Room for a long file, yet little enough that a small OpenRouter balance covers the worst case.
const USUAL_OUTPUT_LIMIT: u64 = 32_000;
/// Anthropic demands a limit, and every current Claude model takes this one.
const CLAUDE_OUTPUT_LIMIT: u64 = 64_000;

#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    /// Empty when the price is unknown.
    pub(crate) prices: Vec<Tier>,
}

/// USD per million tokens, for prompts of more than `above` tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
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
        ModelOption { model: self.model_ref(), name: self.name.clone(), preset: self.preset, rates: self.rates(0) }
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

    /// The output limit to ask for, doubled for each reply just cut. `None` leaves it to the server.
    pub fn output_limit(&self, cuts: u32) -> Option<u64> {
        let most = self.max_output.or((self.provider == Provider::Anthropic).then_some(CLAUDE_OUTPUT_LIMIT))?;
        // Some servers count the limit against the window, so a small window must keep room for the prompt.
        let room = self.context.map_or(u64::MAX, |context| (context / 2).max(1));
        Some((USUAL_OUTPUT_LIMIT << cuts.min(8)).min(most).min(room))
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
        for provider in Provider::ALL {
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
    fn a_dated_id_has_its_models_price_but_a_newer_model_has_none() {
        assert_eq!(claude("claude-haiku-4-5-20251001").unwrap().rates(0).unwrap().output, Money(5_000_000_000));
        assert_eq!(claude("claude-sonnet-5-9"), None);
    }

    #[test]
    fn the_output_limit_grows_after_cuts_up_to_the_models_own() {
        let sonnet = claude("claude-sonnet-5-6").unwrap();
        assert_eq!([0, 1, 2, 3].map(|cuts| sonnet.output_limit(cuts).unwrap()), [32_000, 64_000, 128_000, 128_000]);
    }
}
