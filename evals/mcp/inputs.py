"""Each tool's arguments at a given size. `turn` makes each call new, so that no result is a cached one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...tools.repo.git import git

Arguments = dict[str, object]

_MODULE = "def total_{n}(prices: list[int]) -> int:\n    return sum(prices[1:]) + {n}\n"
_TEST = "from part_{n} import total_{n}\n\n\ndef test_empty():\n    assert total_{n}([]) == {n}\n"
_ISSUE = "total_0 leaves out the first price"
_REPRO = "from part_0 import total_0\n\nassert total_0([2, 3]) == 5\n"


@dataclass(frozen=True)
class Case:
    """`size` counts `unit` in the small input. `arguments` takes a project, the size and the turn."""

    tool: str
    unit: str
    size: int
    arguments: Callable[[Path, int, int], Arguments]


def make_project(root: Path, modules: int) -> Path:
    root.mkdir()
    for n in range(modules):
        (root / f"part_{n}.py").write_text(_MODULE.format(n=n))
        (root / f"test_part_{n}.py").write_text(_TEST.format(n=n))
    identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Add the parts"]):
        git(root, *step, configured=False)
    return root


def _edited(root: Path, turn: int) -> str:
    (root / "part_0.py").write_text(_MODULE.format(n=0).replace("prices[1:]", f"prices[: {turn + 9}]"))
    return str(root)


def _versions(_: Path, count: int, turn: int) -> Arguments:
    sources = [
        f"def cap(x: int) -> int:\n    return min(x, {n % 3 + turn + 9})  # {n}\n" for n in range(count)
    ]
    return {"candidates": sources, "function": "cap", "task": "cap(2) == 2"}


def _brief(_: Path, count: int, turn: int) -> Arguments:
    """One citation in twenty is invented."""
    sections = [1981 + n % 6 if n % 20 else 90_000 + turn + n for n in range(count)]
    return {"law": "us", "text": " ".join(f"See 42 U.S.C. § {section}." for section in sections)}


MODULES = 30
CHECKS = (
    Case("locate", "modules", MODULES, lambda root, _, turn: {"repo": _edited(root, turn), "issue": _ISSUE}),
    Case("typecheck", "modules", MODULES, lambda root, _, turn: {"repo": _edited(root, turn)}),
    Case("vote", "modules", MODULES, lambda root, _, turn: {"repo": _edited(root, turn), "repro": _REPRO}),
    Case("vote_functions", "candidates", 5, _versions),
    Case("cite", "citations", 100, _brief),
)
SESSIONS = (
    Case("fix", "modules", MODULES, lambda root, _, __: {"repo": str(root), "issue": _ISSUE}),
    Case(
        "solve",
        "examples",
        10,
        lambda _, count, __: {
            "task": "".join(f"cap({n}) == {min(n, 9)}\n" for n in range(count)),
            "function": "cap",
        },
    ),
    Case(
        "ask",
        "sentences",
        10,
        lambda _, count, __: {"question": "May a tenant sue a city official? " * count, "law": "us"},
    ),
)
