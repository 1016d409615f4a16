//! The part of the system that commands see.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub(super) const PROGRAMS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];

/// Only what programs need to start, since `/etc` also holds passwords, keys and private settings.
const SETTINGS: &[&str] = &[
    "/etc/alternatives",
    "/etc/ca-certificates",
    "/etc/debian_version",
    "/etc/fonts",
    "/etc/groff",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/libreoffice",
    "/etc/localtime",
    "/etc/magic",
    "/etc/matplotlibrc",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/papersize",
    "/etc/perl",
    "/etc/pki/ca-trust",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/timezone",
    "/var/cache/fontconfig",
];

/// Entries of `/etc` whose names end in a version.
const VERSIONED_SETTINGS: [&str; 3] = ["python3", "java-", "ImageMagick-"];

pub(super) fn visible() -> impl Iterator<Item = PathBuf> {
    let is_versioned = |entry: &fs::DirEntry| {
        VERSIONED_SETTINGS.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let versioned = fs::read_dir("/etc").into_iter().flatten().flatten().filter(is_versioned).map(|entry| entry.path());
    PROGRAMS.iter().chain(SETTINGS).map(PathBuf::from).filter(|path| path.exists()).chain(versioned)
}

/// Whether the path lies among the system's programs.
pub(super) fn shows(path: &Path) -> bool {
    PROGRAMS.iter().any(|root| path.starts_with(root))
}

/// Files that programs expect, without the real ones' list of people and hosts.
pub(super) fn stand_ins(home: &str) -> [(&'static str, String); 4] {
    let (user, group) = fs::metadata("/proc/self").map_or((0, 0), |own| (own.uid(), own.gid()));
    [
        ("/etc/passwd", format!("kalfa:x:{user}:{group}::{home}:/bin/bash\n")),
        ("/etc/group", format!("kalfa:x:{group}:\n")),
        ("/etc/hosts", "127.0.0.1 localhost kalfa\n::1 localhost\n".to_owned()),
        ("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n".to_owned()),
    ]
}
