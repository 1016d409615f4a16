//! Finds a command's processes where no namespace holds them together.

use std::net::SocketAddr;

use listeners::SocketState;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Ids are given out again, so a chain of parents can be a circle.
const DEEPEST: usize = 64;

/// The id and memory of each process in the session of one of the `leaders`, or below such a process.
pub(crate) fn members(leaders: &[u32]) -> Vec<(u32, u64)> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let is_core = |process: &Process| {
        let session = process.session_id().filter(|_| cfg!(unix));
        [Some(process.pid()), process.parent(), session].into_iter().flatten().any(|id| leaders.contains(&id.as_u32()))
    };
    let is_member = |process: &&Process| {
        std::iter::successors(Some(*process), |child| system.process(child.parent()?)).take(DEEPEST).any(is_core)
    };
    system.processes().values().filter(is_member).map(|process| (process.pid().as_u32(), process.memory())).collect()
}

pub(crate) fn listening_ports(leaders: &[u32]) -> Vec<u16> {
    if leaders.is_empty() {
        return Vec::new();
    }
    addresses(&members(leaders)).map(|address| address.port()).collect()
}

/// Whether another computer could connect to one of them.
pub(crate) fn listens_openly(members: &[(u32, u64)]) -> bool {
    addresses(members).any(|address| !address.ip().to_canonical().is_loopback())
}

fn addresses(members: &[(u32, u64)]) -> impl Iterator<Item = SocketAddr> {
    let sockets = listeners::get_all().unwrap_or_default().into_iter();
    sockets
        .filter(|socket| socket.state == SocketState::Listen && members.iter().any(|(id, _)| *id == socket.process.pid))
        .map(|socket| socket.socket)
}
