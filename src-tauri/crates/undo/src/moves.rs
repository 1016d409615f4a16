//! Matches what left one path with what turned up at another.

use std::ffi::OsStr;

use foldhash::HashMap;

use crate::key::Key;
use crate::node::{Hash, Node};
use crate::stamp::{Identity, Time};

/// The caller's number for it, its path, and what is there.
pub(crate) type End<'a> = (usize, &'a Key, &'a Node);

#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Itself(Identity),
    /// With the name, if that must be equal too. All empty files are equal, so they must also have kept their time.
    Content(Hash, Option<&'a OsStr>, Option<(u64, Time)>),
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Identity,
    ContentAndName,
    Content,
}

/// Gives each match as the numbers of where it was and where it is. No end is in two.
pub(crate) fn pair<'a>(mut gone: Vec<End<'a>>, mut come: Vec<End<'a>>) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for pass in [Pass::Identity, Pass::ContentAndName, Pass::Content] {
        let mut sources: HashMap<Likeness<'_>, Vec<End<'_>>> = HashMap::default();
        for end in std::mem::take(&mut gone) {
            match likeness(end, pass) {
                Some(likeness) => sources.entry(likeness).or_default().push(end),
                None => gone.push(end),
            }
        }
        come.retain(|end @ (to, _, node)| {
            // A file that has copies at both ends and differs was more than moved.
            let fits = |(from, _, source): &mut End<'_>| {
                from != to && (source.hash().zip(node.hash()).is_none() || source.has_content_of(node))
            };
            let source = likeness(*end, pass).and_then(|likeness| sources.get_mut(&likeness)?.pop_if(fits));
            pairs.extend(source.map(|(from, ..)| (from, *to)));
            source.is_none()
        });
        gone.extend(sources.into_values().flatten());
        gone.sort_unstable_by_key(|(number, ..)| *number);
    }
    pairs
}

fn likeness<'a>((_, key, node): End<'a>, pass: Pass) -> Option<Likeness<'a>> {
    let time = node.size_and_time().filter(|(size, _)| *size == 0);
    match pass {
        Pass::Identity => node.identity().map(Likeness::Itself),
        Pass::ContentAndName | Pass::Content => {
            Some(Likeness::Content(node.hash()?, (pass == Pass::ContentAndName).then(|| key.name()), time))
        }
    }
}
