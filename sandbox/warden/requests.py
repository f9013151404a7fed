"""Answers the system calls that the seccomp filter refers to the warden."""

import ctypes
import errno
import os
import struct

from . import metadata, tree
from .kernel import NUMBERS, call

# From linux/seccomp.h.
_REQUEST, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_CONTINUE = 1

_NAMES = {number: name for name, number in NUMBERS.items()}


def install(program: bytes) -> int:
    """Put this process under the filter for good. Return the descriptor on which its requests arrive."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    return call("seccomp", _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, header)


def answer(listener: int, writable: list[str]) -> None:
    """Serve one request. Raises OSError if its sender has gone."""
    request = ctypes.create_string_buffer(_REQUEST.size)
    call("ioctl", listener, _RECEIVE, request)
    key, pid, _, number, _, _, *words = _REQUEST.unpack(request.raw)
    name, error, flags = _NAMES[number], 0, 0
    try:
        if name in metadata.SIGNATURES:
            metadata.change(name, pid, words, writable)
        else:
            # The target is in a register, which the caller cannot change while it waits.
            _check_target(name, metadata.signed(words[name == "setpriority"]))
            flags = _CONTINUE
    except OSError as refusal:
        error = refusal.errno or errno.EPERM
    call("ioctl", listener, _SEND, _RESPONSE.pack(key, 0, -error, flags))


def _check_target(name: str, target: int) -> None:
    """Raise OSError unless the process, thread or group is the command's own."""
    warden = os.getpid()
    if name == "kill" and target < -1:
        if all(process.group != -target for process in tree.descendants(warden)):
            raise OSError(errno.ESRCH, name)
    elif target:
        process = tree.find(target)
        if process is None:
            raise OSError(errno.ESRCH, name)
        while process and process.parent != warden:
            process = tree.find(process.parent)
        if process is None:
            raise OSError(errno.EPERM, name)
