//! A restore's plan, as the person is shown it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use kalfa_protocol::{Direction, Doubt, Effect, RestoreStep};

use super::step::{Step, Verdict};
use crate::records::Author;

/// One entry for each line of the receipt, conflicts first.
pub(super) fn of(steps: &[Step], direction: Direction) -> Vec<RestoreStep> {
    let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
    let mut lines = BTreeMap::<i64, Vec<(&Step, Effect)>>::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.verdict != Verdict::Done) {
        if step.shown_as.is_some() {
            let effect = if moved.contains(&at) { Effect::Remove } else { effect(step) };
            lines.entry(step.line).or_default().push((step, effect));
        }
    }
    let mut shown: Vec<_> = lines.into_iter().filter_map(|(id, parts)| entry(id, &parts, direction)).collect();
    let order = |step: &RestoreStep| (!step.conflict, step.effect != Effect::Impossible, step.path.clone());
    shown.sort_by_cached_key(order);
    shown
}

fn effect(step: &Step) -> Effect {
    match (step.verdict, &step.present, &step.wanted) {
        (Verdict::Impossible | Verdict::Lost, ..) => Effect::Impossible,
        _ if step.is_waiting => Effect::Impossible,
        _ if step.source.is_some() => Effect::Move,
        (_, None, Some(_)) => Effect::BringBack,
        (_, Some(_), None) if step.displaces_content() && !step.may_discard => Effect::RemoveForGood,
        (_, _, None) => Effect::Remove,
        _ => Effect::Replace,
    }
}

/// The gravest of a line's steps speaks for it.
fn entry(id: i64, parts: &[(&Step, Effect)], direction: Direction) -> Option<RestoreStep> {
    use Effect::{BringBack, Impossible, Move, Remove, RemoveForGood, Replace};
    let gravest_first = [RemoveForGood, Impossible, Move, Replace, BringBack, Remove];
    let (step, effect) = gravest_first.iter().find_map(|grave| parts.iter().find(|(_, effect)| effect == grave))?;
    // It is listed with those that have no copy, as there is nothing to choose.
    let is_waiting = parts.iter().any(|(step, _)| step.is_waiting);
    let effect = if is_waiting { &Impossible } else { effect };
    let conflicts =
        || parts.iter().map(|(step, _)| step).filter(|step| step.verdict == Verdict::Conflict && !is_waiting);
    let doubt = conflicts().find_map(|step| match step.record.author {
        _ if *effect == RemoveForGood => Some(Doubt::NoCopy),
        Author::Nobody if direction == Direction::Undo => Some(Doubt::EarlierVersion),
        Author::Doubtful if direction == Direction::Undo => Some(Doubt::MayBeYours),
        _ if *effect == Move && step.wanted.is_none() => None,
        _ => (step.displaces_content() && !step.may_discard).then_some(Doubt::NoCopy),
    });
    let path = step.shown_as.as_ref()?.to_string();
    let names: BTreeSet<_> = parts.iter().filter_map(|(step, _)| step.shown_as.as_ref()).collect();
    let also = names.into_iter().map(ToString::to_string).filter(|other| *other != path).collect();
    Some(RestoreStep { id, path, effect: *effect, conflict: conflicts().next().is_some(), doubt, also })
}
