//! Damages sound inputs at random, for tests. `KALFA_FUZZ_CASES` and `KALFA_FUZZ_SEED` make a longer or another run.

use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;

const USUAL_CASES: u64 = 200;
const ODD_WORDS: [&str; 18] = [
    "",
    "0",
    "-1",
    "9",
    "255",
    "4294967295",
    "18446744073709551615",
    "1e999",
    "null",
    "[]",
    "{}",
    "\"\"",
    "İ🙂",
    "\r",
    "\n",
    "\0",
    "..",
    "\u{feff}",
];

/// If `check` panics, the input is printed.
pub fn fuzz(samples: &[impl AsRef<[u8]>], mut check: impl FnMut(&[u8])) {
    let number = |name| env::var(name).ok().and_then(|text| text.parse().ok());
    let mut random = Rng::with_seed(number("KALFA_FUZZ_SEED").unwrap_or(1));
    for _ in 0..number("KALFA_FUZZ_CASES").unwrap_or(USUAL_CASES) {
        let mut input = samples[random.usize(..samples.len())].as_ref().to_vec();
        (0..random.usize(1..5)).for_each(|_| damage(&mut input, &mut random));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&input))) {
            eprintln!("The input was: {}", input.escape_ascii());
            resume_unwind(panic);
        }
    }
}

fn damage(input: &mut Vec<u8>, random: &mut Rng) {
    let odd = ODD_WORDS[random.usize(..ODD_WORDS.len())].as_bytes().to_vec();
    let (here, elsewhere) = (span(input, random), span(input, random));
    let (place, new) = match random.u8(..8) {
        0 => (here.start..here.start, vec![random.u8(..)]),
        1 => (here.start..input.len(), Vec::new()),
        2 => (here.start..here.start, input[elsewhere].repeat(random.usize(1..20))),
        3 | 4 => (here, input[elsewhere].to_vec()),
        _ => (here, odd),
    };
    input.splice(place, new);
}

/// Mostly a word or a quoted value, since damage that keeps the syntax whole gets further into a parser.
fn span(input: &[u8], random: &mut Rng) -> std::ops::Range<usize> {
    let at = random.usize(..=input.len());
    let around = |is_edge: fn(&u8) -> bool| {
        let start = input[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
        start..input[at..].iter().position(is_edge).map_or(input.len(), |edge| at + edge)
    };
    match random.u8(..5) {
        0 => at..input.len().min(at + random.usize(..40)),
        1 => around(|byte| b":,{}[]".contains(byte)),
        2 => around(|byte| *byte == b'"'),
        _ => around(|byte| !byte.is_ascii_alphanumeric()),
    }
}
