"""Starts the command confined, serves it while it runs, and ends everything that it leaves."""

# `contextlib`, `signal` and `socket` would double the time that every command takes to start.
# ruff: noqa: SIM105

import _socket
import marshal
import os
import select
import struct

from . import REMOVE_TREE, files, requests, tree
from .kernel import call

_SIGKILL, _SIGPIPE, _SIGTERM, _SIGCHLD, _SIGXFSZ = 9, 13, 15, 17, 25
_SET_MASK = 2
_PARENT_DEATH_SIGNAL, _CHILD_SUBREAPER, _NO_NEW_PRIVILEGES = 1, 36, 38
_CAPABILITIES_VERSION = 0x20080522


class Order:
    """What to run and how. `temporary` is removed at the end, even if vouchgraph is no longer there."""

    def __init__(
        self,
        argv: list[str],
        env: dict[str, str],
        workspace: str,
        temporary: str,
        readable: list[str],
        writable: list[str],
        devices: list[str],
        program: bytes,
        scoped: bool,
    ) -> None:
        self.argv, self.env, self.workspace, self.temporary = argv, env, workspace, temporary
        self.readable, self.writable, self.devices = readable, writable, devices
        self.program, self.scoped = program, scoped

    def to_bytes(self) -> bytes:
        return marshal.dumps(vars(self))


def main(order_fd: int) -> None:
    """Carry out the order and exit with the command's status. SIGTERM ends the command early."""
    with open(order_fd, "rb") as file:
        order = Order(**marshal.loads(file.read()))
    mask = struct.pack("Q", 1 << _SIGTERM - 1 | 1 << _SIGCHLD - 1)
    call("rt_sigprocmask", _SET_MASK, mask, 0, len(mask))
    signals = call("signalfd4", -1, mask, len(mask), os.O_CLOEXEC)
    call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
    call("prctl", _NO_NEW_PRIVILEGES, 1)
    call("prctl", _CHILD_SUBREAPER, 1)
    call("prctl", _PARENT_DEATH_SIGNAL, _SIGTERM)
    ours, theirs = _socket.socketpair()
    child = os.fork()
    if child == 0:
        try:
            _become(order, theirs)
        except OSError as error:
            os.write(2, f"{error}\n".encode(errors="replace"))
        finally:
            os._exit(1)
    try:
        theirs.close()
        _, sent, _, _ = ours.recvmsg(1, _socket.CMSG_SPACE(4))
        status = _serve(child, signals, struct.unpack("i", sent[0][2])[0], order.writable) if sent else 1
    finally:
        _end_descendants()
        _remove(order.temporary)
    os._exit(status)


def _become(order: Order, channel: _socket.socket) -> None:
    os.setsid()
    os.chdir(order.workspace)
    call("prctl", _PARENT_DEATH_SIGNAL, _SIGKILL)
    call("rt_sigprocmask", _SET_MASK, bytes(8), 0, 8)
    for ignored_by_python in (_SIGPIPE, _SIGXFSZ):
        call("rt_sigaction", ignored_by_python, bytes(32), 0, 8)
    files.restrict(order.readable, order.writable + order.devices, scoped=order.scoped)
    listener = requests.install(order.program)
    channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])
    os.execve(order.argv[0], order.argv, order.env)


def _serve(child: int, signals: int, listener: int, writable: list[str]) -> int:
    poller = select.poll()
    poller.register(signals, select.POLLIN)
    poller.register(listener, select.POLLIN)
    while True:
        events = dict(poller.poll())
        if signals in events:
            if os.read(signals, 128)[0] == _SIGTERM:
                return 128 + _SIGKILL
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == child:
                    code = os.waitstatus_to_exitcode(ended[1])
                    return code if code >= 0 else 128 - code
        elif events[listener] & select.POLLIN:
            try:
                requests.answer(listener, writable)
            except OSError:
                pass
        else:
            poller.unregister(listener)


def _end_descendants() -> None:
    """Kill our children until there are none: each orphan becomes our child, whatever session it is in.

    An id cannot go to another process before we have waited for it, and a child's group has only the
    command's processes. Killing the group too is what outruns a process that keeps forking.
    """
    while children := tree.children(os.getpid()):
        for child in children:
            os.kill(child, _SIGKILL)
            try:
                if (group := os.getpgid(child)) != os.getpgrp():
                    os.killpg(group, _SIGKILL)
            except OSError:
                pass
        for child in children:
            os.waitpid(child, 0)


def _remove(folder: str) -> None:
    try:
        os.rmdir(folder)
    except OSError:
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", REMOVE_TREE, folder], {}), 0)
