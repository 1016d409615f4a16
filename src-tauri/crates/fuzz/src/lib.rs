//! Damaged copies of sound inputs, as a `proptest` strategy. `KALFA_FUZZ_CASES` and `KALFA_FUZZ_SEED` make a longer or
//! another run.

use std::cell::RefCell;
use std::env;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const USUAL_CASES: u64 = 200;
const ODD_WORDS: &str = "|0|-1|9|255|4294967295|18446744073709551615|1e999|null|[]|{}|\"\"|İ🙂|\r|\n|\0|..|\u{feff}";
/// Damage between two of these keeps the syntax whole, and so gets further into a parser.
const EDGES: &[fn(&u8) -> bool] =
    &[|_| true, |byte| b":,{}[]".contains(byte), |byte| *byte == b'"', |byte| !byte.is_ascii_alphanumeric()];

#[derive(Clone, Debug)]
enum Damage {
    Replace(Vec<u8>),
    Repeat(usize),
    CutOff,
}

/// Panics with the smallest input for which `check` does.
pub fn fuzz(samples: &[impl AsRef<[u8]>], check: impl FnMut(&[u8])) {
    let number = |name| env::var(name).ok().and_then(|text| text.parse().ok());
    let config = Config {
        cases: number("KALFA_FUZZ_CASES").unwrap_or(USUAL_CASES) as u32,
        rng_seed: RngSeed::Fixed(number("KALFA_FUZZ_SEED").unwrap_or(1)),
        failure_persistence: None,
        ..Config::default()
    };
    let (samples, check) = (samples.iter().map(|sample| sample.as_ref().to_vec()).collect(), RefCell::new(check));
    let outcome = TestRunner::new(config).run(&damaged(samples), |input| {
        check.borrow_mut()(&input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

fn damaged(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let damage = prop_oneof![
        4 => select(Vec::from_iter(ODD_WORDS.split('|'))).prop_map(|word| Damage::Replace(word.into())),
        2 => vec(any::<u8>(), 1..4).prop_map(Damage::Replace),
        1 => (2..20usize).prop_map(Damage::Repeat),
        1 => Just(Damage::CutOff),
    ];
    (select(samples), vec((any::<Index>(), select(EDGES), damage), 1..5)).prop_map(|(mut input, damages)| {
        for (at, is_edge, damage) in damages {
            let at = at.index(input.len() + 1);
            let start = input[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
            let end = input[at..].iter().position(is_edge).map_or(input.len(), |edge| at + edge);
            let (span, new) = match damage {
                Damage::Replace(new) => (start..end, new),
                Damage::Repeat(times) => (start..end, input[start..end].repeat(times)),
                Damage::CutOff => (at..input.len(), Vec::new()),
            };
            input.splice(span, new);
        }
        input
    })
}
