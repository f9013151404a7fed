"""Copies of the checkers that mark the two types of a mismatch as they put them into a message.

That gives the truth about expected and actual types without reading any message's wording.
"""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from ...core.errors import UsageError
from ...core.home import home
from ...tools.repo.project import Project
from ...tools.typecheck.check import CHECKERS

_PYRIGHT_ROLES = {
    "A": "argType|sourceType|exprType|overrideType",
    "E": "paramType|destType|returnType|baseType",
}
# tsc numbers its placeholders. In the messages that relate two types, the last two are source and target.
_TSC_RELATION = re.compile(
    r"not assignable to (?!the same property)|not comparable to"
    r"|is missing|does not satisfy|no properties in common|Conversion of"
)
_TSC_TYPE = re.compile(r"(?:[Tt]ype|constraint) '(\{\d\})'")


def marked_types(message: str) -> tuple[str, str] | None:
    """Return (expected, actual) from the first line that has both. The lines below it go into detail."""
    for line in message.split("\n"):
        expected, actual = (re.search(f"⟦{role}(.*?)⟧", line) for role in "EA")
        if expected and actual:
            return expected[1], actual[1]
    return None


def marking_checker(project: Project) -> Path:
    """Make the copy, and return the program to run."""
    name = str(project.settings.checker)
    copy = home("evals", "typecheck", "marking") / name
    shutil.rmtree(copy, ignore_errors=True)
    return _COPIERS[name](CHECKERS[name].program(project), copy)


def _mypy(program: Path, copy: Path) -> Path:
    shutil.copytree(program.parent, copy / "mypy", ignore=shutil.ignore_patterns("*.so"))
    return Path(shutil.copy(Path(__file__).parent / "guest/marked_mypy.py", copy))


def _pyright(program: Path, copy: Path) -> Path:
    shutil.copytree(program.parent, copy, ignore=shutil.ignore_patterns("*.map"))
    for script in copy.glob("dist/*.js"):
        text = script.read_text(encoding="utf-8")
        for role, names in _PYRIGHT_ROLES.items():
            text = re.sub(rf'(?<=\\")\{{(?:{names})\}}', rf"⟦{role}\g<0>⟧", text)
        script.write_text(text, encoding="utf-8")
    return copy / program.name


def _tsc(program: Path, copy: Path) -> Path:
    if not (program.parent.parent / "lib/_tsc.js").is_file():
        raise UsageError("this benchmark needs TypeScript 5.7 to 5.9 on PATH, whose source it can mark")
    shutil.copytree(program.parent.parent, copy)

    def mark(definition: re.Match[str]) -> str:
        text, slots = definition[0], _TSC_TYPE.findall(definition[0])
        if _TSC_RELATION.search(text) and len(slots) >= 2:
            for role, slot in zip("AE", slots[-2:], strict=True):
                text = text.replace(slot, f"⟦{role}{slot}⟧")
        return text

    script = copy / "lib/_tsc.js"
    script.write_text(re.sub(r": diag\(\d+, .*", mark, script.read_text(encoding="utf-8")), encoding="utf-8")
    return copy / "bin/tsc"


_COPIERS: dict[str, Callable[[Path, Path], Path]] = {"mypy": _mypy, "pyright": _pyright, "tsc": _tsc}
