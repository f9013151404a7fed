"""The names that a file goes by, and those that it imports, in one form for every language: `a/b/c`."""

import re
from posixpath import dirname, normpath, splitext

from .kinds import extension

_FOLDER_FILES = ("__init__", "index", "mod")
_PYTHON = re.compile(rb"\n[ \t]*+(?:from +([\w.]+) +import +(\([^)]{0,4000}\)|[^\n#]+)|import +([\w.]+))")
_QUOTED = re.compile(rb"""(?:from|import|require(?:_relative)?|include) ?\(?["']([\w@./-]+)["']""")
_DOTTED = re.compile(
    rb"\n(?:pub )?(?:import|use|using|mod) (?:static |crate::)?([\w.:\\]+)(?:;|::\{|\r?(?=\n))"
)


def module_of(path: str) -> list[str]:
    """Return the parts of the path without its extension. A file that stands for its folder is the folder."""
    parts = splitext(path)[0].split("/")
    return parts[:-1] if len(parts) > 1 and parts[-1] in _FOLDER_FILES else parts


def endings(parts: list[str]) -> list[str]:
    """Return `a/b/c`, `b/c` and `c`: where a project's import root lies is not known."""
    return ["/".join(parts[at:]) for at in range(len(parts))]


def imported(path: str, source: bytes) -> set[str]:
    """Return names, some of which are one of the `endings` of a file that `path` imports."""
    source, folder = b"\n" + source, dirname(path)
    names: set[str] = set()
    if extension(path).startswith(".py"):
        for origin, members, plain in _PYTHON.findall(source):
            dotted = (origin or plain).decode()
            name = dotted.lstrip(".").replace(".", "/")
            if dots := len(dotted) - len(dotted.lstrip(".")):
                name = normpath(f"./{folder}/{'../' * (dots - 1)}{name}")
            names.add(name)
            names.update(normpath(f"{name}/{member.decode()}") for member in re.findall(rb"\w+", members))
        return names
    for target in map(bytes.decode, _QUOTED.findall(source)):
        name = normpath(f"./{folder}/{target}") if target.startswith(".") else target.removeprefix("@/")
        names.update((name, "/".join(module_of(name))))
    for target in map(bytes.decode, _DOTTED.findall(source)):
        parts = re.split(r"[.:\\]+", target)
        names.update(("/".join(parts), "/".join(parts[:-1])))
    return names
