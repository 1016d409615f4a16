//! How two texts differ, with the changed words marked in whole paragraphs.

use std::time::Duration;

use kalfa_office::xml::{Node, all, name};
use kalfa_office::{Package, Word};
use kalfa_protocol::{Exhibit, LineKind, MarkedParagraph, Unreadable};
use similar::{DiffTag, TextDiff};

use super::alignment::{align, likeness_of_words};
use crate::read::Refusal;

const MOST_SHOWN: usize = 2000;
const EFFORT: Duration = Duration::from_millis(50);

/// Tracked changes count as accepted.
pub(super) fn compare_documents(both: [&[u8]; 2]) -> Result<Exhibit, Unreadable> {
    let read = |file: &[u8]| -> kalfa_office::Result<_> {
        let package = Package::open(file)?;
        let main = package.main()?.unwrap_or_default();
        let tracked =
            package.read(&main, |root| root.descendants().filter(|own| matches!(name(*own), "ins" | "del")).count())?;
        let mut comments = Vec::new();
        let text = |comment: Node<'_, '_>| all(comment, "t").filter_map(|own| own.text()).collect::<String>();
        for part in package.related(&main, "comments")? {
            package.read(&part, |root| comments.extend(all(root, "comment").map(text)))?;
        }
        Ok((Word::open(file)?.paragraphs()?, tracked, comments))
    };
    let [old, new] = both.map(|file| read(file).map_err(|fault| Refusal::from(fault).0));
    let ((old, old_tracked, old_comments), (new, tracked, mut new_comments)) = (old?, new?);
    new_comments.retain(|comment| !old_comments.contains(comment));
    let (paragraphs, omitted) = marked([old, new]);
    Ok(Exhibit::Paragraphs { paragraphs, omitted, is_tracked: tracked > old_tracked, new_comments })
}

pub(super) fn compare(both: [Vec<String>; 2]) -> Exhibit {
    let (paragraphs, omitted) = marked(both);
    Exhibit::Paragraphs { paragraphs, omitted, is_tracked: false, new_comments: Vec::new() }
}

/// Also gives how many changed ones are left out.
fn marked(mut both: [Vec<String>; 2]) -> (Vec<MarkedParagraph>, u64) {
    both.iter_mut().for_each(|side| side.retain(|text| !text.trim().is_empty()));
    let [old, new] = &both;
    let pairs = align(old, new, |before, after| likeness_of_words(&old[before], &new[after]));
    let pairs: Vec<_> =
        pairs.into_iter().map(|(before, after)| (before.map(|at| &*old[at]), after.map(|at| &*new[at]))).collect();
    let differs = |at: usize| pairs.get(at).is_some_and(|(before, after)| before != after);
    let (mut shown, mut omitted) = (Vec::<MarkedParagraph>::new(), 0);
    for (at, (before, after)) in pairs.iter().enumerate() {
        if shown.len() >= MOST_SHOWN {
            omitted += u64::from(differs(at));
        } else if differs(at.wrapping_sub(1)) || differs(at) || differs(at + 1) {
            shown.push(MarkedParagraph { parts: words(before.unwrap_or_default(), after.unwrap_or_default()) });
        } else if shown.last().is_none_or(|last| !last.parts.is_empty()) {
            shown.push(MarkedParagraph { parts: Vec::new() });
        }
    }
    shown.truncate(if shown.iter().all(|own| own.parts.is_empty()) { 0 } else { MOST_SHOWN });
    (shown, omitted)
}

/// Changed words that follow each other are one removal and one addition.
fn words(before: &str, after: &str) -> Vec<(LineKind, String)> {
    let diff = TextDiff::configure().timeout(EFFORT).diff_unicode_words(before, after);
    let (mut parts, mut changed) = (Vec::new(), [String::new(), String::new()]);
    let end_change = |changed: &mut [String; 2]| {
        [LineKind::Removed, LineKind::Added]
            .into_iter()
            .zip(std::mem::take(changed))
            .filter(|(_, text)| !text.is_empty())
    };
    for (index, step) in diff.ops().iter().enumerate() {
        let (old, new) = (diff.old_slices()[step.old_range()].concat(), diff.new_slices()[step.new_range()].concat());
        let is_between_changes = old.chars().count() == 1 && index > 0 && index + 1 < diff.ops().len();
        if step.tag() == DiffTag::Equal && !is_between_changes {
            parts.extend(end_change(&mut changed).chain([(LineKind::Same, new)]));
        } else {
            changed[0] += &old;
            changed[1] += &new;
        }
    }
    parts.extend(end_change(&mut changed));
    parts
}
