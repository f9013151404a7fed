"""Landlock: which files a process may read and write."""

import os
import struct

from .kernel import call

# From linux/landlock.h. The first 15 rights end with truncation, which came in version 3.
OLDEST_VERSION = 3
SCOPED_VERSION = 6
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_ALL = (1 << 15) - 1
_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_SOCKETS_AND_SIGNALS = 3
_PATH_BENEATH = 1


def version() -> int:
    return call("landlock_create_ruleset", 0, 0, 1)


def restrict(readable: list[str], writable: list[str], *, scoped: bool) -> None:
    """Confine this process for good. With `scoped`, its signals too reach only what it starts."""
    attributes = struct.pack("QQQ", _ALL, 0, _SCOPE_SOCKETS_AND_SIGNALS if scoped else 0)
    ruleset = call("landlock_create_ruleset", attributes, len(attributes))
    for rights, paths in ((_EXECUTE | _READ_FILE | _READ_DIR, readable), (_ALL & ~_MAKE_DEVICES, writable)):
        for path in paths:
            fd = os.open(path, os.O_PATH)
            allowed = rights if os.path.isdir(fd) else rights & _OF_A_FILE
            call("landlock_add_rule", ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, fd))
            os.close(fd)
    call("landlock_restrict_self", ruleset)
