//! Reads a provider's own list of models.

use kalfa_protocol::{Effort, ModelRef, Provider};
use serde_json::Value;

use crate::catalogue::{ModelInfo, Tier};
use crate::quirks::NOT_FOR_CHAT;

/// `None` for an entry without an id, and for a model that is retired, answers only in batches or can't call tools.
pub(crate) fn listed_model(provider: Provider, entry: &Value) -> Option<ModelInfo> {
    if entry["lifecycle"] == "retired" {
        return None;
    }
    if entry["supported_parameters"].as_array().is_some_and(|parameters| !parameters.contains(&"tools".into())) {
        return None;
    }
    let model = ModelRef { provider, id: entry["id"].as_str()?.to_owned() };
    let says_tools = entry["supported_parameters"].is_array();
    if model.id.ends_with(":batch") || (!says_tools && NOT_FOR_CHAT.split(' ').any(|part| model.id.contains(part))) {
        return None;
    }
    let mut info = ModelInfo::bundled(&model).unwrap_or_else(|| ModelInfo::unlisted(&model));
    let size = |pointers: &[&str]| pointers.iter().find_map(|at| entry.pointer(at)?.as_u64().filter(|size| *size > 0));

    if let Some(name) = entry["display_name"].as_str().or(entry["name"].as_str()) {
        name.clone_into(&mut info.name);
    }
    info.context = size(&["/max_input_tokens", "/context_length", "/meta/n_ctx", "/max_model_len"]).or(info.context);
    info.max_output = size(&["/max_tokens", "/top_provider/max_completion_tokens"]).or(info.max_output);
    if let Some(adaptive) = entry.pointer("/capabilities/thinking/types/adaptive/supported").and_then(Value::as_bool) {
        info.adaptive_thinking = adaptive;
    }
    let takes = |modality: &str, capability: &str| {
        let listed = entry["architecture"]["input_modalities"].as_array().map(|all| all.contains(&modality.into()));
        listed.or(entry["capabilities"][capability]["supported"].as_bool())
    };
    (info.pictures, info.pdfs) = (takes("image", "image_input").unwrap_or(info.pictures), takes("file", "pdf_input"));
    info.efforts = efforts(entry).unwrap_or(info.efforts);
    info.parameters = serde_json::from_value(entry["supported_parameters"].clone()).ok();
    if provider == Provider::OpenRouter {
        info.prices = tiers(&entry["pricing"]);
    }
    Some(info)
}

fn efforts(entry: &Value) -> Option<Vec<Effort>> {
    let names: Vec<Value> = match entry["capabilities"]["effort"].as_object() {
        Some(levels) => {
            levels.iter().filter(|(_, level)| level["supported"] == true).map(|(name, _)| (&**name).into()).collect()
        }
        None => entry["reasoning"]["supported_efforts"].as_array()?.clone(),
    };
    let mut levels: Vec<_> = names.into_iter().filter_map(|name| serde_json::from_value(name).ok()).collect();
    levels.sort_unstable();
    Some(levels)
}

/// A price that depends on anything but the prompt's size, such as the time of day, counts at its highest.
fn tiers(pricing: &Value) -> Vec<Tier> {
    let Some(base) = tier(pricing, pricing, None) else { return Vec::new() };
    let overrides = pricing["overrides"].as_array().into_iter().flatten();
    let overrides = overrides.filter_map(|rates| tier(rates, pricing, rates["min_prompt_tokens"].as_u64()));
    let all: Vec<_> = [base].into_iter().chain(overrides).collect();
    let dearest = |own: &Tier| {
        all.iter().filter(|other| other.above <= own.above).fold(*own, |dearest, other| Tier {
            above: own.above,
            input: dearest.input.max(other.input),
            output: dearest.output.max(other.output),
            cache_read: dearest.cache_read.max(other.cache_read),
            cache_write: dearest.cache_write.max(other.cache_write),
        })
    };
    all.iter().map(dearest).collect()
}

fn tier(rates: &Value, base: &Value, above: Option<u64>) -> Option<Tier> {
    let per_million = |field: &str| {
        let per_token: f64 = rates[field].as_str().or(base[field].as_str())?.parse().ok()?;
        (per_token >= 0.0).then_some(per_token * 1e6)
    };
    let input = per_million("prompt")?;
    Some(Tier {
        above,
        input,
        output: per_million("completion")?,
        cache_read: per_million("input_cache_read").unwrap_or(input),
        cache_write: per_million("input_cache_write").unwrap_or(input),
    })
}

#[cfg(test)]
mod tests {
    use kalfa_protocol::Money;
    use serde_json::json;

    use super::*;

    #[test]
    fn openrouter_prices_are_per_token_strings_with_tiers() {
        let pricing = json!({"prompt": "0.000002", "completion": "0.000008",
            "overrides": [{"min_prompt_tokens": 1000, "prompt": "0.000004"}]});
        let info = listed_model(Provider::OpenRouter, &json!({"id": "a/b", "pricing": pricing})).unwrap();
        let (short, long) = (info.rates(10).unwrap(), info.rates(5000).unwrap());
        assert_eq!((short.input, short.cache_read), (Money(2_000_000_000), Money(2_000_000_000)));
        assert_eq!((long.input, long.output), (Money(4_000_000_000), Money(8_000_000_000)));
    }

    #[test]
    fn fuzzed_entries_never_cost_more_than_their_worst_case() {
        let pricing =
            json!({"prompt": "0.000002", "completion": "8", "overrides": [{"min_prompt_tokens": 1000, "prompt": "4"}]});
        let entry = json!({"id": "a-20270101", "context_length": 9, "max_tokens": 9, "pricing": pricing});
        kalfa_fuzz::fuzz(&[entry.to_string()], |input| {
            let Some(info) = listed_model(Provider::OpenRouter, &serde_json::from_slice(input).unwrap_or_default())
            else {
                return;
            };
            assert!(info.output_limit(3) > 0);
            if let (Some(worst), Some(real)) = (info.worst_rates(5000), info.rates(5000)) {
                assert!(worst.input >= real.input && worst.output >= real.output);
            }
        });
    }

    #[test]
    fn a_price_that_changes_with_the_time_of_day_counts_at_its_highest() {
        let pricing = json!({"prompt": "0.000002", "completion": "0.000008", "overrides": [
            {"utc_start": 100, "utc_end": 900, "prompt": "0.000005"},
            {"utc_start": 1630, "utc_end": 30, "prompt": "0.000001", "completion": "0.000001"},
            {"min_prompt_tokens": 1000, "completion": "0.000009"},
        ]});
        let info = listed_model(Provider::OpenRouter, &json!({"id": "a/b", "pricing": pricing})).unwrap();
        let prices = [10, 5000].map(|size| info.rates(size).map(|rates| (rates.input.usd(), rates.output.usd())));
        assert_eq!(prices, [Some((5.0, 8.0)), Some((5.0, 9.0))]);
    }

    #[test]
    fn only_models_that_chat_are_offered_and_gemini_sees() {
        let listed = |id: &str| listed_model(Provider::OpenAi, &json!({"id": id}));
        for id in ["a/b:batch", "text-embedding-3-small", "whisper-1", "gpt-4o-mini-tts", "omni-moderation-latest"] {
            assert_eq!(listed(id), None);
        }
        assert!(listed("models/gemini-3-flash").unwrap().sight().pictures && listed("llama-3-instruct").is_some());
    }

    #[test]
    fn a_router_has_no_price() {
        let entry = json!({"id": "a/auto", "pricing": {"prompt": "-1", "completion": "-1"}});
        assert_eq!(listed_model(Provider::OpenRouter, &entry).unwrap().rates(0), None);
    }

    #[test]
    fn models_without_tools_are_left_out() {
        assert_eq!(listed_model(Provider::OpenRouter, &json!({"id": "a/b", "supported_parameters": ["seed"]})), None);
    }
}
