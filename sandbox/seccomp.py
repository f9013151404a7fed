"""The seccomp filters: which system calls are refused, and which the warden decides."""

import errno
import os
import struct
from functools import cache

from ..core.errors import SandboxError
from .warden import kernel, metadata

# A statement of classic BPF: operation, jump if true, jump if false, operand.
Code = list[tuple[int, int, int, int]]

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
# Calls from here on are newer than this policy (the first is setxattrat), or belong to the x32 interface.
_FIRST_UNKNOWN = 463


def _refuse(error: int) -> Code:
    return [(_RETURN, 0, 0, 0x00050000 | error)]


_ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]
_ASK: Code = [(_RETURN, 0, 0, 0x7FC00000)]
_DENY, _ABSENT = _refuse(errno.EPERM), _refuse(errno.ENOSYS)


def _when(argument: int, value: int, then: Code, mask: int = 0xFFFFFFFF) -> Code:
    """Run `then` if the masked low half of an argument is `value`, and otherwise what follows."""
    return [(_LOAD, 0, 0, 16 + 8 * argument), (_AND, 0, 0, mask), (_IF_EQUAL, 0, len(then), value), *then]


def _each(names: str, code: Code) -> dict[str, Code]:
    return dict.fromkeys(names.split(), code)


# No namespace covers these. The keyring holds the user's secrets, and io_uring goes round any filter.
_ALWAYS = _each("add_key keyctl request_key io_uring_setup bpf perf_event_open userfaultfd syslog", _ABSENT)

_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET = 1, 1, 5
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_CLONE_NEWUSER, _NEW_LISTENER, _TERMINAL_REQUESTS, _PRIO_PROCESS = 0x10000000, 8, 0x5400, 0

_WITHOUT_NAMESPACES = {
    **_each("socket bind connect", _refuse(errno.EACCES)),
    # A datagram pair could still send to any address.
    "socketpair": _when(
        0, _AF_UNIX, _when(1, _SOCK_STREAM, _ALLOW, 0xF) + _when(1, _SOCK_SEQPACKET, _ALLOW, 0xF)
    )
    + _refuse(errno.EACCES),
    **_each("shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl", _DENY),
    **_each("mq_open mq_unlink inotify_add_watch fanotify_init ioprio_set unshare setns", _DENY),
    "clone": _when(0, 0, _ALLOW, _CLONE_NEWUSER) + _DENY,
    # A filter cannot read its flags. The C library falls back to clone.
    "clone3": _ABSENT,
    "seccomp": _when(1, 0, _ALLOW, _NEW_LISTENER) + _DENY,
    # Programs that copy files expect this answer from some file systems, and carry on.
    **{
        f"{form}{verb}xattr": _refuse(errno.EOPNOTSUPP)
        for form in ("", "l", "f")
        for verb in ("get", "list", "set", "remove")
    },
    # Other requests, such as chattr's, change a file through a descriptor that was opened to read.
    "ioctl": _when(1, _TERMINAL_REQUESTS, _ALLOW, 0xFF00) + _refuse(errno.ENOTTY),
    "fcntl": _when(1, _F_SETOWN, _DENY)
    + _when(1, _F_SETOWN_EX, _DENY)
    + _when(1, _F_SETLEASE, _DENY)
    + _ALLOW,
    **dict.fromkeys(metadata.SIGNATURES, _ASK),
    **_each(
        "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler",
        _when(0, 0, _ALLOW) + _ASK,
    ),
    "setpriority": _when(0, _PRIO_PROCESS, _ASK) + _DENY,
}
_SIGNALS = {
    **_each("kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", _ASK),
    "pidfd_send_signal": _ABSENT,
}


@cache
def for_namespaces() -> bytes:
    return _compile(_ALWAYS)


@cache
def for_landlock(*, scoped: bool) -> bytes:
    """`scoped` says that Landlock itself keeps signals in."""
    return _compile(_ALWAYS | _WITHOUT_NAMESPACES | ({} if scoped else _SIGNALS))


def _compile(rules: dict[str, Code]) -> bytes:
    if not kernel.ARCHITECTURE:
        raise SandboxError(f"it needs x86-64 or arm64, and this is {os.uname().machine}")
    code: Code = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, kernel.ARCHITECTURE), *_ABSENT]
    code += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN), *_ABSENT]
    for name, rule in rules.items():
        if name in kernel.NUMBERS:
            code += [(_IF_EQUAL, 0, len(rule), kernel.NUMBERS[name]), *rule]
    return b"".join(struct.pack("HBBI", *statement) for statement in code + _ALLOW)
