//! Staged changes, from the stage to the disk and back.

use std::collections::BTreeMap;
use std::sync::Arc;

use kalfa_folder::{Batch, EntryKind, Folder, Place, Stage, Writing};
use kalfa_undo::{FolderLock, Observer};

use crate::Scratch;

const NAMES: [&str; 3] = ["a", "b", "c"];

fn stage(scratch: &Scratch) -> Stage {
    Stage::new(Arc::new(Folder::open(&scratch.root).unwrap()), scratch.top.path())
}

/// Each path with its content, or `None` for a folder.
fn seen(stage: &mut Stage) -> BTreeMap<Place, Option<String>> {
    let all = stage.glob("**", &|| false).unwrap().into_iter();
    let mut content = |place: &Place| std::io::read_to_string(stage.open(place).unwrap()).unwrap();
    all.map(|(place, kind)| (place.clone(), (kind == EntryKind::File).then(|| content(&place)))).collect()
}

/// Many of its changes are refused, which must leave the stage sound too.
fn random_stage(scratch: &Scratch, chance: &mut fastrand::Rng) -> Stage {
    let mut stage = stage(scratch);
    for _ in 0..chance.usize(1..25) {
        let mut path = || (0..chance.usize(1..3)).map(|_| NAMES[chance.usize(..3)]).collect::<Vec<_>>().join("/");
        let (one, other) = (stage.locate(&path()).unwrap(), path());
        let (text, how) = (chance.u32(..).to_string(), Writing { appends: chance.bool(), ..Writing::default() });
        let _ = match chance.u8(..9) {
            0..4 => stage.rename(&one, &other),
            4 => stage.locate(&other).and_then(|other| stage.copy(&one, &other)),
            5 => stage.remove(&one, chance.bool()),
            6 => stage.make_folder(&one),
            _ => stage.write_text(&one, &text, how),
        };
    }
    stage
}

fn begin(scratch: &Scratch, task: &str, batch: &Batch) -> FolderLock {
    let others: Vec<_> = batch.other_places().iter().map(|place| place.path().to_owned()).collect();
    let moves: Vec<_> = batch.plain_moves().iter().map(|(from, to)| (from.path().into(), to.path().into())).collect();
    let mut held = scratch.hold();
    assert_eq!(held.begin_batch(task, &others, &moves).unwrap().uncovered("".as_ref()).count, 0);
    held
}

fn filled() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh("mkdir a; echo 1 > a/a; echo 2 > a/b; echo 3 > b; touch -d @1700000000 a/a a/b b");
    scratch
}

#[test]
fn batches_land_as_they_were_staged_and_are_undone_and_redone_exactly() {
    for seed in 0..crate::seeds(120) {
        let (scratch, mut chance) = (filled(), fastrand::Rng::with_seed(seed));
        let mut trees = vec![scratch.tree()];
        for task in ["first", "second"] {
            for _ in 0..2 {
                let mut staged = random_stage(&scratch, &mut chance);
                let expected = seen(&mut staged);
                if let Some(batch) = staged.into_batch() {
                    let mut held = begin(&scratch, task, &batch);
                    assert_eq!(batch.conflict().unwrap(), None, "seed {seed}");
                    batch.land().unwrap_or_else(|error| panic!("seed {seed}: {error:?}"));
                    held.finish(Observer::NONE).unwrap();
                }
                assert_eq!(seen(&mut stage(&scratch)), expected, "seed {seed}");
            }
            trees.push(scratch.tree());
        }
        for (task, tree) in [("second", 1), ("first", 0)] {
            let outcome = scratch.undo(task);
            assert_eq!(scratch.tree(), trees[tree], "seed {seed}, undo {task}: {outcome:?}");
        }
        for (task, tree) in [("first", 1), ("second", 2)] {
            let outcome = scratch.redo(task);
            assert_eq!(scratch.tree(), trees[tree], "seed {seed}, redo {task}: {outcome:?}");
        }
    }
}

#[test]
fn a_batch_that_never_finished_is_taken_back_and_leaves_the_earlier_calls() {
    for seed in 0..40 {
        let (scratch, mut chance) = (filled(), fastrand::Rng::with_seed(seed));
        scratch.call("t", "echo earlier > made");
        let before = scratch.tree();
        let Some(batch) = random_stage(&scratch, &mut chance).into_batch() else { continue };
        let mut held = begin(&scratch, "t", &batch);
        batch.land().unwrap();
        if chance.bool() {
            assert!(held.take_back().unwrap(), "seed {seed}");
        }
        drop(held);
        drop(scratch.hold());
        assert_eq!((scratch.tree(), scratch.changes("t").len()), (before, 1), "seed {seed}");
    }
}
