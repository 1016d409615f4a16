//! Works out from the disk what a restore has to do to each path.

use foldhash::{HashMap, HashSet};
use kalfa_protocol::Direction;

use super::Selection;
use super::safety::moved_files;
use super::step::{Step, Verdict, target};
use crate::key::Key;
use crate::listing::{self, Line, Whole};
use crate::modes::LIST;
use crate::node::{State, alike, both, hash, is_already, is_folder};
use crate::records::{self, Record};
use crate::site::Site;
use crate::{Result, moves, scan};

impl Site {
    /// Sorted by path.
    pub(super) fn plan(&self, selection: &Selection<'_>) -> Result<Vec<Step>> {
        let all = records::load(&self.db, selection.task)?;
        let lines = listing::lines(&all);
        let next = all.chunk_by(|a, b| a.key == b.key).filter_map(|of_path| match selection.direction {
            Direction::Undo => of_path.iter().rfind(|record| !record.is_undone),
            Direction::Redo => of_path.iter().find(|record| record.is_undone),
        });
        let mut chosen: Vec<_> = next.collect();
        if let Some(id) = selection.only {
            let own = lines.iter().filter(|line| line.id() == id).flat_map(Line::records);
            let keys: HashSet<&Key> = own.map(|record| &record.key).collect();
            let above: HashSet<Key> = keys.iter().flat_map(|key| key.ancestors()).collect();
            let came_or_went = |record: &Record| is_folder(&record.before) != is_folder(&record.after);
            chosen.retain(|record| keys.contains(&record.key) || (above.contains(&record.key) && came_or_went(record)));
        }
        self.judge(&lines, chosen, selection.direction, false)
    }

    /// With `is_resumed`, a crashed restore has begun these, so the present may be a state in between.
    pub(super) fn judge(
        &self,
        lines: &[Line<'_>],
        chosen: Vec<&Record>,
        direction: Direction,
        is_resumed: bool,
    ) -> Result<Vec<Step>> {
        let line_of: HashMap<&Key, &Line<'_>> =
            lines.iter().flat_map(|line| line.records().map(move |record| (&record.key, line))).collect();
        let planned: HashSet<&Key> = chosen.iter().map(|record| &record.key).collect();
        self.mind_spellings(planned.iter().copied());

        let mut steps = Vec::new();
        for record in chosen {
            let line = line_of.get(&record.key);
            let mut step = Step {
                record: record.clone(),
                present: self.present(record, direction)?,
                wanted: record.ends(direction).1.clone(),
                verdict: Verdict::Apply,
                source: None,
                line: line.map_or(record.id, |line| line.id()),
                shown_as: line.map(|line| line.path_for(record, direction)),
                may_discard: false,
                is_waiting: false,
            };
            step.verdict = verdict(&step, direction, is_resumed);
            let replaces_folder = is_folder(&step.present) && step.wanted.is_some() && !is_folder(&step.wanted);
            if step.verdict == Verdict::Apply && replaces_folder && self.holds_others(&record.key, &planned)? {
                step.verdict = Verdict::Conflict;
            }
            // A folder that came with its files is asked about through them.
            let is_only_a_parent = line.is_none() && is_folder(&step.present) && step.wanted.is_none();
            if step.verdict == Verdict::Conflict && is_only_a_parent && step.is_doubtful(direction) {
                step.verdict = Verdict::Apply;
            }
            if !record.is_change() || (step.verdict == Verdict::Conflict && step.present.is_some()) {
                step.shown_as.get_or_insert_with(|| record.key.clone());
            }
            steps.push(step);
        }
        if !is_resumed {
            excuse_refreshed_indexes(&mut steps);
            self.mind_repositories_in_use(&mut steps, lines, &planned)?;
        }
        find_moves(&mut steps, direction);
        keep_later_attributes(&mut steps, direction);
        Ok(steps)
    }

    /// Marks the steps for which neither the store nor the disk has what is wanted.
    pub(super) fn mind_missing_copies(&self, steps: &mut [Step]) -> Result<()> {
        for step in steps.iter_mut().filter(|step| step.verdict != Verdict::Done && step.source.is_none()) {
            let Some(wanted) = &step.wanted else { continue };
            let is_in_place = step.present.as_ref().is_some_and(|present| match wanted.hash() {
                Some(_) => present.hash() == wanted.hash(),
                None => present.identity() == wanted.identity() && present.has_content_of(wanted),
            });
            match hash(&step.wanted) {
                _ if is_in_place => {}
                Some(hash) if !self.store.has_content(&self.db, &hash)? => step.verdict = Verdict::Lost,
                None if !wanted.has_copy() => step.verdict = Verdict::Impossible,
                _ => {}
            }
        }
        Ok(())
    }

    /// A commit or a branch only adds files, which a restore would strand in what is no longer a repository.
    fn mind_repositories_in_use(&self, steps: &mut [Step], lines: &[Line<'_>], planned: &HashSet<&Key>) -> Result<()> {
        let mut in_use = HashSet::default();
        for Step { record, present, wanted, .. } in steps.iter() {
            if let Some(group) = record.group.filter(|group| group.is_repository)
                && is_folder(present)
                && wanted.is_none()
                && self.holds_others(&record.key, planned)?
            {
                in_use.insert(group.top(&record.key));
            }
        }
        let is_in_use = |whole: &Whole| whole.from.iter().chain([&whole.top]).any(|top| in_use.contains(top));
        let held_up: HashSet<i64> =
            lines.iter().filter(|line| line.whole.as_ref().is_some_and(is_in_use)).map(Line::id).collect();
        for step in steps.iter_mut().filter(|step| step.verdict == Verdict::Apply && held_up.contains(&step.line)) {
            step.verdict = Verdict::Conflict;
        }
        Ok(())
    }

    fn present(&self, record: &Record, direction: Direction) -> Result<State> {
        let ((expected, wanted), (key, bundle)) = (record.ends(direction), target(record));
        let present = self.look(&(key.clone(), bundle))?;
        // One side is a plain folder and the other a bundle, so the present may be either.
        if bundle.is_some() && (is_folder(expected) || is_folder(wanted)) && !alike(&present, expected) {
            return self.look(&(key, None));
        }
        Ok(present)
    }

    fn holds_others(&self, folder: &Key, planned: &HashSet<&Key>) -> Result<bool> {
        Ok(scan::names(&self.open_folder(folder, LIST)?)?.iter().any(|name| !planned.contains(&folder.join(name))))
    }
}

fn verdict(step: &Step, direction: Direction, is_resumed: bool) -> Verdict {
    let (present, (expected, wanted)) = (&step.present, step.record.ends(direction));
    let is_between = is_resumed && (present.is_none() || (is_folder(present) && is_folder(wanted)));
    let is_doubtful = step.is_doubtful(direction) && !is_resumed;
    if is_already(present, wanted) {
        Verdict::Done
    } else if is_between || alike(present, wanted) || (alike(present, expected) && !is_doubtful) {
        Verdict::Apply
    } else if alike(expected, wanted) && step.record.is_change() {
        // Only its time was to be restored, and it has been worked on since.
        Verdict::Done
    } else {
        Verdict::Conflict
    }
}

/// Even `git status` rewrites a repository's index. If nothing else in it has changed, that is no work of the person's.
fn excuse_refreshed_indexes(steps: &mut [Step]) {
    let is_index = |Step { record, .. }: &Step| {
        record
            .group
            .is_some_and(|group| group.is_repository && group.top(&record.key).join("index".as_ref()) == record.key)
    };
    let is_conflict = |step: &Step| step.verdict == Verdict::Conflict;
    let worked_on: HashSet<i64> =
        steps.iter().filter(|step| is_conflict(step) && !is_index(step)).map(|step| step.line).collect();
    for step in steps.iter_mut().filter(|step| is_conflict(step) && is_index(step) && step.wanted.is_some()) {
        if !worked_on.contains(&step.line) {
            step.verdict = Verdict::Apply;
        }
    }
}

fn find_moves(steps: &mut [Step], direction: Direction) {
    let is_bare = |state: &State| state.as_ref().is_some_and(|node| !node.has_copy());
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.verdict != Verdict::Done) {
        let has_no_copy = is_bare(&step.present) || is_bare(step.record.ends(direction).0);
        if has_no_copy || (step.verdict == Verdict::Apply && step.wanted.is_none()) {
            gone.extend(step.present.as_ref().map(|node| (at, &step.record.key, node)));
        }
        if is_bare(&step.wanted) || (step.verdict == Verdict::Apply && step.present.is_none()) {
            come.extend(step.wanted.as_ref().map(|node| (at, &step.record.key, node)));
        }
    }
    let mut pairs = moves::pair(gone, come);
    // A file that an editor saved, or a later undo brought back, has a new identity. The records say where it belongs.
    let paired: HashSet<usize> = pairs.iter().flat_map(|&(source, at)| [source, at]).collect();
    let recorded = moved_files(steps).into_iter();
    let recorded = recorded.map(|(from, to)| if direction == Direction::Undo { (to, from) } else { (from, to) });
    let certain = pairs.len();
    pairs.extend(recorded.filter(|(source, at)| {
        let Step { present, wanted, .. } = &steps[*source];
        let may_be_it = steps[*source].displaces_content() && (wanted.is_none() || alike(present, &steps[*at].wanted));
        let is_open = |at: &usize| !paired.contains(at) && steps[*at].verdict != Verdict::Done;
        may_be_it && is_bare(&steps[*at].wanted) && is_open(source) && is_open(at)
    }));
    for (number, (source, at)) in pairs.into_iter().enumerate() {
        steps[at].source = Some(source);
        // What has no copy is known by its identity, so it can move back with whatever was done to it since.
        if number < certain && !steps[source].is_doubtful(direction) {
            steps[source].verdict = Verdict::Apply;
        }
        if is_bare(&steps[at].wanted) {
            steps[at].wanted = steps[source].present.clone();
        }
    }
}

/// Tags that the task didn't touch stay as the person has them now.
fn keep_later_attributes(steps: &mut [Step], direction: Direction) {
    for at in 0..steps.len() {
        let from = &steps[steps[at].source.unwrap_or(at)];
        let expected = from.record.ends(direction).0;
        let is_untouched = both(expected, &steps[at].wanted, |then, wanted| then.has_attributes_of(wanted));
        let now = from.present.as_ref().filter(|now| is_untouched && now.is_folder() == is_folder(expected));
        if let Some(attributes) = now.and_then(|now| now.attributes.clone())
            && let Some(wanted) = &mut steps[at].wanted
        {
            wanted.attributes = Some(attributes);
        }
    }
}
