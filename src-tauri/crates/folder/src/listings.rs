//! The names in folders, remembered so that finding the spelling of many paths lists each folder once.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};

use crate::Place;
use crate::names::{appearance, folded};

#[derive(Default)]
pub(crate) struct Listings(HashMap<Place, Names>);

/// By their folded form.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, Vec<OsString>>);

impl Listings {
    pub fn of<All: Iterator<Item = OsString>>(&mut self, folder: &Place, list: impl FnOnce() -> All) -> &Names {
        self.0.entry(folder.clone()).or_insert_with(|| {
            let mut names = Names::default();
            list().for_each(|name| names.0.entry(folded(&name)).or_default().push(name));
            names
        })
    }
}

impl Names {
    pub fn has(&self, name: &OsStr) -> bool {
        self.alike(name).any(|other| other == name)
    }

    pub fn looking_like(&self, name: &OsStr) -> Option<OsString> {
        let wanted = appearance(name);
        self.alike(name).filter(|other| appearance(other) == wanted).min().cloned()
    }

    pub fn in_any_case(&self, name: &OsStr) -> Option<OsString> {
        self.alike(name).next().cloned()
    }

    fn alike(&self, name: &OsStr) -> impl Iterator<Item = &OsString> + use<'_> {
        self.0.get(&folded(name)).into_iter().flatten()
    }
}
