//! Closes the doors that mounts and namespaces leave open.

use std::collections::BTreeMap;

use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

/// Each program in the form that bubblewrap reads.
pub(super) fn for_bubblewrap() -> Result<[Vec<u8>; 2], BackendError> {
    Ok([forbidden(&[])?, unimplemented()].map(|program| {
        let bytes =
            |step: &sock_filter| [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat();
        program.iter().flat_map(bytes).collect()
    }))
}

/// Without namespaces, any socket would reach the computer's network, and a new group would escape Stop.
pub(super) fn for_landlock() -> Result<[BpfProgram; 2], BackendError> {
    let apart = [libc::SYS_socket, libc::SYS_setsid, libc::SYS_setpgid];
    let shared = [libc::SYS_shmget, libc::SYS_shmat, libc::SYS_semget, libc::SYS_msgget, libc::SYS_mq_open];
    Ok([forbidden(&[&apart[..], &shared].concat())?, unimplemented()])
}

/// Lists what is allowed, so it needs neither namespaces nor Landlock. Any other call seems not to exist.
pub(crate) fn allow_only_computing() -> std::io::Result<()> {
    let filter = || -> Result<BpfProgram, BackendError> {
        let pipes = [libc::SYS_read, libc::SYS_readv, libc::SYS_write, libc::SYS_writev, libc::SYS_close];
        let memory =
            [libc::SYS_brk, libc::SYS_mmap, libc::SYS_mprotect, libc::SYS_mremap, libc::SYS_munmap, libc::SYS_madvise];
        let time = [libc::SYS_clock_gettime, libc::SYS_clock_nanosleep, libc::SYS_nanosleep, libc::SYS_gettimeofday];
        let threads = [libc::SYS_futex, libc::SYS_set_robust_list, libc::SYS_rseq, libc::SYS_sched_yield];
        let signals = [libc::SYS_rt_sigaction, libc::SYS_rt_sigprocmask, libc::SYS_rt_sigreturn, libc::SYS_sigaltstack];
        let own = [libc::SYS_getpid, libc::SYS_gettid, libc::SYS_exit, libc::SYS_exit_group, libc::SYS_restart_syscall];
        let others = [libc::SYS_getrandom, libc::SYS_sched_getaffinity, libc::SYS_membarrier];
        let all = [&pipes[..], &memory, &time, &threads, &signals, &own, &others].concat();
        let mut rules: BTreeMap<_, _> = all.into_iter().map(|call| (call, Vec::new())).collect();
        let thread = libc::CLONE_THREAD.unsigned_abs().into();
        rules.insert(
            libc::SYS_clone,
            vec![SeccompRule::new(vec![SeccompCondition::new(0, Dword, MaskedEq(thread), thread)?])?],
        );
        let refuse = SeccompAction::Errno(libc::ENOSYS.unsigned_abs());
        SeccompFilter::new(rules, refuse, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?.try_into()
    };
    seccompiler::apply_filter(&filter().map_err(std::io::Error::other)?).map_err(std::io::Error::other)
}

fn forbidden(more: &[libc::c_long]) -> Result<BpfProgram, BackendError> {
    let when = |conditions: &[(u8, SeccompCmpOp, i32)]| {
        let condition = |(argument, test, value): &(u8, SeccompCmpOp, i32)| {
            SeccompCondition::new(*argument, Dword, test.clone(), value.unsigned_abs().into())
        };
        SeccompRule::new(conditions.iter().map(condition).collect::<Result<_, _>>()?)
    };
    let socket_type = MaskedEq(0xf);
    let new_user_namespace = when(&[(0, MaskedEq(libc::CLONE_NEWUSER.unsigned_abs().into()), libc::CLONE_NEWUSER)])?;

    let mut rules = BTreeMap::from([
        // A socket file can be connected to even on a read-only mount, and the folder itself may hold one.
        (libc::SYS_socket, vec![when(&[(0, Ne, libc::AF_INET), (0, Ne, libc::AF_INET6), (0, Ne, libc::AF_NETLINK)])?]),
        // One end of a datagram pair can still send to a socket file.
        (
            libc::SYS_socketpair,
            vec![
                when(&[(0, Ne, libc::AF_UNIX)])?,
                when(&[(1, socket_type.clone(), libc::SOCK_DGRAM)])?,
                when(&[(1, socket_type, libc::SOCK_RAW)])?,
            ],
        ),
        (libc::SYS_clone, vec![new_user_namespace.clone()]),
        (libc::SYS_unshare, vec![new_user_namespace]),
        (libc::SYS_ioctl, vec![when(&[(1, Eq, libc::TIOCSTI as i32)])?]),
    ]);
    let always = [
        // io_uring opens sockets without the `socket` call.
        libc::SYS_io_uring_setup,
        libc::SYS_io_uring_enter,
        libc::SYS_io_uring_register,
        libc::SYS_ptrace,
        libc::SYS_process_vm_readv,
        libc::SYS_process_vm_writev,
        // The kernel's keyrings belong to no namespace.
        libc::SYS_add_key,
        libc::SYS_keyctl,
        libc::SYS_request_key,
        libc::SYS_bpf,
        libc::SYS_perf_event_open,
        libc::SYS_setns,
        libc::SYS_syslog,
        libc::SYS_userfaultfd,
    ];
    rules.extend(always.iter().chain(more).map(|call| (*call, Vec::new())));

    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// Two ways around the filter above: x32 call numbers, and `clone3`, whose flags a filter can't read.
/// Told that they don't exist, programs fall back to the calls that are checked. seccompiler has no ranges.
fn unimplemented() -> BpfProgram {
    const FIRST_X32_CALL: u32 = 0x4000_0000;
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, FIRST_X32_CALL, 1, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, libc::SYS_clone3 as u32, 0, 1),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ERRNO | libc::ENOSYS.unsigned_abs(), 0, 0),
        step(libc::BPF_RET | libc::BPF_K, libc::SECCOMP_RET_ALLOW, 0, 0),
    ]
}
