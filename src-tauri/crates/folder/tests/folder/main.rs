//! The folder crate on real folders.
#![cfg(unix)]

mod confinement;
mod editing;
mod fuzzing;
mod reading;
mod watching;

use std::fs;
use std::path::PathBuf;

use kalfa_folder::{Folder, Place};
use tempfile::TempDir;

struct Scratch {
    around: TempDir,
    folder: Folder,
}

impl Scratch {
    fn new() -> Self {
        let around = tempfile::tempdir().unwrap();
        fs::create_dir(around.path().join("work")).unwrap();
        Self { folder: Folder::open(&around.path().join("work")).unwrap(), around }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.root().join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) -> Place {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self.at(name)
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn at(&self, name: &str) -> Place {
        self.folder.locate(name).unwrap()
    }
}

fn never() -> bool {
    false
}
