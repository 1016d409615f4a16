//! The order of the alphabet, and letter case, in English and Turkish.

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{Collator, CollatorBorrowed, CollatorPreferences};
use icu_locale_core::locale;
use serde::Deserialize;

use crate::link::Result;

/// The options of `Intl.Collator`.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Collation {
    pub is_turkish: bool,
    pub is_numeric: bool,
    pub ignores_punctuation: bool,
    pub sensitivity: Sensitivity,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sensitivity {
    Base,
    Accent,
    Case,
    #[default]
    Variant,
}

pub fn collator(rules: Collation) -> Result<CollatorBorrowed<'static>> {
    let mut preferences = CollatorPreferences::from(if rules.is_turkish { locale!("tr") } else { locale!("en") });
    preferences.numeric_ordering = rules.is_numeric.then_some(CollationNumericOrdering::True);
    let mut options = CollatorOptions::default();
    options.alternate_handling = rules.ignores_punctuation.then_some(AlternateHandling::Shifted);
    (options.strength, options.case_level) = match rules.sensitivity {
        Sensitivity::Base => (Some(Strength::Primary), None),
        Sensitivity::Accent => (Some(Strength::Secondary), None),
        Sensitivity::Case => (Some(Strength::Primary), Some(CaseLevel::On)),
        Sensitivity::Variant => (Some(Strength::Tertiary), None),
    };
    Ok(Collator::try_new(preferences, options)?)
}

/// Two of these compare, as plain strings, the way that their texts do by the rules.
pub fn sort_key(rules: Collation, text: &str) -> Result<String> {
    let mut key = Vec::new();
    let Ok(()) = collator(rules)?.write_sort_key_to(text, &mut key);
    Ok(key.into_iter().map(char::from).collect())
}

/// Lower case, with Turkish's two kinds of i as one, since a text doesn't say which language it was typed in.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    let plain = |letter| if matches!(letter, 'İ' | 'ı') { 'i' } else { letter };
    text.chars().filter(|letter| *letter != '\u{307}').map(plain).flat_map(char::to_lowercase)
}
