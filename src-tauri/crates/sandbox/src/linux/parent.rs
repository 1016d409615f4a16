//! The one thread that starts a command's bubblewrap.
//!
//! `--die-with-parent` means the parent thread, and the runtime's threads end when they have been idle for a while.

use std::io;
use std::sync::{LazyLock, mpsc};
use std::thread;

use tokio::process::{Child, Command};
use tokio::runtime::Handle;

type Order = (Command, Handle, mpsc::Sender<io::Result<Child>>);

static ORDERS: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
    let (sender, orders) = mpsc::channel::<Order>();
    thread::spawn(move || {
        for (mut command, runtime, reply) in orders {
            let _entered = runtime.enter();
            reply.send(command.spawn()).ok();
        }
    });
    sender
});

pub(crate) fn spawn_for_life(command: Command) -> io::Result<Child> {
    let (reply, child) = mpsc::channel();
    ORDERS.send((command, Handle::current(), reply)).ok();
    child.recv().map_err(io::Error::other)?
}
