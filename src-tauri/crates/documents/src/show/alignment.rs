//! Pairs the rows, paragraphs or pages of two versions.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this, the pairs are still right, but no longer the most.
const EFFORT: Duration = Duration::from_secs(2);
/// How far ahead a changed item's counterpart is looked for.
const REACH: usize = 50;
/// Items that share less are not the same one.
const LEAST_LIKENESS: f32 = 0.3;

/// Positions before and after. An item that is on one side only has none on the other.
pub(super) type Pair = (Option<usize>, Option<usize>);

/// Equal keys pair. Between them, items pair by `likeness`, from 0 to 1.
pub(super) fn align<Key: Hash + Ord>(old: &[Key], new: &[Key], likeness: impl Fn(usize, usize) -> f32) -> Vec<Pair> {
    let (mut pairs, mut pending) = (Vec::new(), (0, 0));
    for step in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + EFFORT)) {
        let (tag, before, after) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            pair_changed(pending.0..before.start, pending.1..after.start, &likeness, &mut pairs);
            pending = (before.end, after.end);
            pairs.extend(before.map(Some).zip(after.map(Some)));
        }
    }
    pair_changed(pending.0..old.len(), pending.1..new.len(), &likeness, &mut pairs);
    pairs
}

fn pair_changed(
    old: Range<usize>,
    mut new: Range<usize>,
    likeness: &impl Fn(usize, usize) -> f32,
    pairs: &mut Vec<Pair>,
) {
    let is_in_step = old.len() == new.len();
    for before in old.clone() {
        let scores = new.clone().take(REACH).map(|after| (after, likeness(before, after)));
        // The nearest wins a tie.
        let best = || scores.rev().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, score)| *score >= LEAST_LIKENESS);
        let is_next_alike = !new.is_empty() && is_in_step && likeness(before, new.start) >= LEAST_LIKENESS;
        let is_better_later = |(after, score): &(usize, f32)| {
            (before + 1..old.end).take(REACH).any(|later| likeness(later, *after) > *score)
        };
        let found = if is_next_alike {
            Some(new.start)
        } else {
            best().filter(|own| !is_better_later(own)).map(|(after, _)| after)
        };
        match found {
            Some(after) => {
                pairs.extend((new.start..after).map(|added| (None, Some(added))));
                pairs.push((Some(before), Some(after)));
                new.start = after + 1;
            }
            None => pairs.push((Some(before), None)),
        }
    }
    pairs.extend(new.map(|added| (None, Some(added))));
}

/// The share of their words that two texts have in common.
pub(super) fn likeness_of_words(one: &str, other: &str) -> f32 {
    let [one, other] = [one, other].map(|text| text.split_whitespace().collect::<std::collections::HashSet<_>>());
    one.intersection(&other).count() as f32 / one.len().max(other.len()).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_listed_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let [old, new] = [(); 2].map(|()| (0..random.usize(..12)).map(|_| random.u8(..8)).collect::<Vec<_>>());
            let pairs = align(&old, &new, |a, b| f32::from(old[a] / 2 == new[b] / 2));
            assert!(pairs.iter().filter_map(|pair| pair.0).eq(0..old.len()), "{old:?} {new:?}");
            assert!(pairs.iter().filter_map(|pair| pair.1).eq(0..new.len()), "{old:?} {new:?}");
        }
    }

    #[test]
    fn a_changed_item_is_found_beside_a_new_one() {
        let (old, new) = (["head", "tea 10 kg", "end"], ["head", "salt 1 bag", "tea 12 kg", "end"]);
        let pairs = align(&old, &new, |a, b| likeness_of_words(old[a], new[b]));
        assert_eq!(pairs, [(Some(0), Some(0)), (None, Some(1)), (Some(1), Some(2)), (Some(2), Some(3))]);
    }
}
