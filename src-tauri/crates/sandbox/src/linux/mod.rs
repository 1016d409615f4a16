pub(crate) mod apparmor;
pub(crate) mod bubblewrap;
pub(crate) mod landlock;
mod namespace;
mod parent;
mod seccomp;
pub(crate) mod spare;
mod system;

pub(crate) use namespace::{Namespace, listening_ports};
pub(crate) use parent::spawn_for_life;
pub(crate) use seccomp::allow_only_computing;
