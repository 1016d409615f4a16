pub(crate) mod apparmor;
pub(crate) mod bubblewrap;
pub(crate) mod landlock;
mod namespace;
mod seccomp;
mod system;

pub(crate) use namespace::{Namespace, listening_ports};
pub(crate) use seccomp::allow_only_computing;
