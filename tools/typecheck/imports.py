"""Who imports whom, read from text so that it is quick and survives broken syntax.

An absolute import is taken to mean every module whose path ends that way, which can only be too many.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# A module's path in parts, without its suffix or `__init__`.
Module = tuple[str, ...]

_STATEMENT = re.compile(
    r"(?:from[ \t]*([.\w]+)(?:[ \t]|\\\n)*import|import(?=[ \t]))"
    r"[ \t]*(\((?:#[^\n]*|[^)#])*+\)|(?:\\\n|[^\n;#])*)"
)
_VALUE = re.compile(r"(?:[(\[=,:]|return)\s*+(?:\w++\.)*+(\w++)(?= *[,)\]}\n#])")
_ITEM = re.compile(r"#[^\n]*|([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?")


class Import(NamedTuple):
    """`user` imports `name` from `module`, or with no `name` the module itself, and calls it `bound`."""

    user: str
    module: Module
    exact: bool
    name: str
    bound: str


def module_of(path: str) -> Module:
    parts = [part.removesuffix("-stubs") for part in path.rpartition(".")[0].split("/")]
    return tuple(parts[:-1] if parts[-1] == "__init__" else parts)


class Imports:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._by_stem: defaultdict[Module, list[Import]] = defaultdict(list)
        self._attributes: dict[str, dict[str, set[str]]] = {}
        self._values: dict[str, set[str]] = {}
        for user, text in texts.items():
            for source, items in _STATEMENT.findall(text):
                for name, alias in _ITEM.findall(items):
                    for found in _meanings(user, source, name, alias) if name else ():
                        self._by_stem[found.module[-1:]].append(found)

    def of(self, module: Module) -> list[Import]:
        """The imports of the module, and of names from it."""
        return [
            found
            for found in self._by_stem.get(module[-1:], [])
            if found.module == (module if found.exact else module[-len(found.module) :])
        ]

    def holders(self, module: Module) -> set[tuple[str, str]]:
        """Each file that has the module itself, first or second hand, with its name for it."""
        held: set[tuple[str, str]] = set()
        pending = {(found.user, found.bound) for found in self.of(module) if not found.name}
        while pending:
            user, handle = pending.pop()
            held.add((user, handle))
            for found in self.of(module_of(user)):
                if found.name in (handle, "*"):
                    pending |= {(found.user, handle if found.name == "*" else found.bound)} - held
        return held

    def attributes(self, handle: str) -> dict[str, set[str]]:
        """For each file, the names that follow `handle.` in it."""
        if handle not in self._attributes:
            word = re.escape(handle)
            # Starting with the word itself lets the search skip ahead.
            pattern = re.compile(rf"{word}(?<!\w{word})(?=\s*\.\s*(\w+))")
            found = ((path, pattern.findall(text)) for path, text in self._texts.items() if handle in text)
            self._attributes[handle] = {path: set(names) for path, names in found if names}
        return self._attributes[handle]

    def passes(self, user: str, handle: str) -> bool:
        """Whether the file uses the module as a value, which depends on all of the module's names."""
        if user not in self._values:
            self._values[user] = set(_VALUE.findall(_STATEMENT.sub("", self._texts[user])))
        return handle in self._values[user]


def _meanings(user: str, source: str, name: str, alias: str) -> Iterator[Import]:
    """`from a import b` may import a name or a module; `import a.b` imports `a` too."""
    if not source:
        parts = tuple(name.split("."))
        yield from (Import(user, parts[: n + 1], False, "", parts[n]) for n in range(len(parts)))
        yield from [Import(user, parts, False, "", alias)] if alias else []
        return
    level = len(source) - len(source.lstrip("."))
    base = user.split("/")[:-level] if level else []
    module = (*base, *filter(None, source.split(".")))
    yield Import(user, module, bool(level), name, alias or name)
    yield Import(user, (*module, name), bool(level), "", alias or name)
