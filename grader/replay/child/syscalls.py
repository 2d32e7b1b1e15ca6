"""The system calls that submitted code may make, as a seccomp filter. All others fail.

Landlock guards files. This guards the rest: there is no call here that opens a socket, starts a
program, signals or inspects another process, raises a limit, or changes a file's owner or mode.
"""

import ctypes
import errno
import os
from functools import cache

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate sendfile stat lstat fstat newfstatat statx access faccessat faccessat2 readlink
    readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 umask mmap munmap mremap mprotect madvise brk futex set_robust_list rseq sched_yield
    sched_getaffinity exit exit_group rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
    restart_syscall alarm setitimer pause nanosleep clock_nanosleep clock_gettime clock_getres
    gettimeofday time times getrusage getpid getppid gettid getuid geteuid getgid getegid uname
    sysinfo getrandom poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom getsockname
"""
_ALLOW, _FAIL_WITH, _MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7
_CLONE_THREAD, _WHOLE = 0x10000, 2**64 - 1


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operation", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def _conditional() -> list[tuple[str, int, int, int]]:
    """A call is also allowed when one of these holds: its argument, masked, has this value."""
    import fcntl
    import socket
    import termios

    rules = [
        ("clone", 0, _CLONE_THREAD, _CLONE_THREAD),
        ("prlimit64", 2, _WHOLE, 0),
        ("socketpair", 1, 0xF, int(socket.SOCK_STREAM)),  # asyncio wakes itself through one.
    ]
    harmless = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
    locks = (fcntl.F_GETLK, fcntl.F_SETLK)  # SQLite takes them.
    rules += [("fcntl", 1, _WHOLE, command) for command in (*harmless, *locks)]
    rules += [("ioctl", 1, _WHOLE, request) for request in (termios.FIONBIO, termios.FIOCLEX)]
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be emptied.
    flags = ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR))
    return rules + [
        (call, at, *flag) for call, at in (("open", 1), ("openat", 2)) for flag in flags
    ]


@cache
def compiled_filter() -> bytes:
    """Raises `OSError` where libseccomp is missing."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_FAIL_WITH | errno.EPERM))

    def add(action: int, call: str, comparison: _Comparison | None = None) -> None:
        number = library.seccomp_syscall_resolve_name(call.encode())
        if number >= 0:  # Not every processor has every call.
            conditions = (1, ctypes.byref(comparison)) if comparison else (0, None)
            _succeed(library.seccomp_rule_add_array(context, action, number, *conditions))

    for call in _ALLOWED.split():
        add(_ALLOW, call)
    for call, argument, mask, value in _conditional():
        add(_ALLOW, call, _Comparison(argument, _MASKED_EQUAL, mask, value))
    # Its flags cannot be inspected. This answer makes the C library use `clone` instead.
    add(_FAIL_WITH | errno.ENOSYS, "clone3")
    with os.fdopen(os.memfd_create("filter"), "rb") as program:
        _succeed(library.seccomp_export_bpf(context, program.fileno()))
        library.seccomp_release(context)
        program.seek(0)
        return program.read()


def _succeed(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"libseccomp: {os.strerror(-result)}")
