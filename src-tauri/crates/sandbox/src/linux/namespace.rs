//! A network namespace that outlives any one command. Kalfa holds it by two descriptors, without a process.

use std::fs::{self, File};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, SocketFlags, SocketType,
};
use rustix::thread::move_into_link_name_space;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::process::Command;
use tokio_util::sync::DropGuard;

use super::spare::Spare;
use super::system;
use crate::network::listening_port;
use crate::proxy::{Proxy, Warden};

/// Inside the namespace, so it is never taken.
pub(super) const PROXY_PORT: u16 = 47_128;

pub struct Namespace {
    /// The user namespace that owns it, and itself. They are entered in that order.
    handles: Arc<[File; 2]>,
    pub(super) spare: Mutex<Option<Spare>>,
    _proxy: Option<DropGuard>,
}

impl Namespace {
    /// bubblewrap makes it, as some systems let no other program do so.
    pub async fn open(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(["--unshare-user", "--unshare-net", "--die-with-parent"]);
        // Binding all of `/` fails if any drive is unmounted meanwhile.
        for path in system::PROGRAMS {
            command.args(["--ro-bind-try", path, path]);
        }
        command.args(["/bin/bash", "-c", "echo $$; read _"]);
        let mut maker =
            command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut id = String::new();
        if let Some(output) = maker.stdout.take() {
            BufReader::new(output).read_line(&mut id).await?;
        }
        let Ok(id) = id.trim().parse::<u32>() else {
            return Err(io::Error::other(
                String::from_utf8_lossy(&maker.wait_with_output().await?.stderr).trim().to_owned(),
            ));
        };
        let [user, network] = ["user", "net"].map(|kind| File::open(format!("/proc/{id}/ns/{kind}")));
        Ok(Self { handles: Arc::new([user?, network?]), spare: Mutex::default(), _proxy: None })
    }

    pub fn with_proxy(self, warden: Arc<dyn Warden>) -> io::Result<Self> {
        let socket = self.socket(AddressFamily::INET)?;
        socket.bind((Ipv4Addr::LOCALHOST, PROXY_PORT).into())?;
        Ok(Self { _proxy: Some(Proxy::new(warden).spawn(socket.listen(1024)?)), ..self })
    }

    pub async fn connect(&self, port: u16) -> io::Result<TcpStream> {
        match self.socket(AddressFamily::INET)?.connect(SocketAddr::from((Ipv4Addr::LOCALHOST, port))).await {
            Err(_) => self.socket(AddressFamily::INET6)?.connect(SocketAddr::from((Ipv6Addr::LOCALHOST, port))).await,
            connected => connected,
        }
    }

    /// Has the command's process enter it, before its program starts.
    #[allow(unsafe_code)]
    pub(super) fn enter(&self, command: &mut std::process::Command) {
        let handles = self.handles.clone();
        // SAFETY: between fork and exec the closure only makes system calls, and allocates nothing.
        unsafe {
            command.pre_exec(move || {
                Ok(handles.iter().try_for_each(|handle| move_into_link_name_space(handle.as_fd(), None))?)
            })
        };
    }

    /// A socket stays in the namespace where it was made. A program with threads can't enter one, so a child makes it.
    #[allow(unsafe_code)]
    fn socket(&self, family: AddressFamily) -> io::Result<TcpSocket> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut child = std::process::Command::new("/bin/true");
        self.enter(child.env_clear());
        let make = move || {
            let socket = rustix::net::socket_with(
                family,
                SocketType::STREAM,
                SocketFlags::NONBLOCK | SocketFlags::CLOEXEC,
                None,
            )?;
            let (mut space, descriptors) =
                ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [socket.as_fd()]);
            let mut message = SendAncillaryBuffer::new(&mut space);
            message.push(SendAncillaryMessage::ScmRights(&descriptors));
            rustix::net::sendmsg(&theirs, &[IoSlice::new(b"s")], &mut message, SendFlags::empty())?;
            Ok(())
        };
        // SAFETY: between fork and exec the closure only makes system calls on stack buffers.
        unsafe { child.pre_exec(make) }.status()?;

        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut message = RecvAncillaryBuffer::new(&mut space);
        rustix::net::recvmsg(
            &ours,
            &mut [IoSliceMut::new(&mut [0])],
            &mut message,
            RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT,
        )?;
        let socket: Option<OwnedFd> = message.drain().find_map(|part| match part {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });
        Ok(TcpSocket::from_std_stream(socket.ok_or_else(|| io::Error::other("no socket came"))?.into()))
    }
}

/// In the namespace of that process.
pub(crate) fn listening_ports(process: u32) -> Vec<u16> {
    let tables =
        ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/{process}/net/{table}")).unwrap_or_default());
    tables.concat().lines().filter_map(listening_port).filter(|port| *port != PROXY_PORT).collect()
}
