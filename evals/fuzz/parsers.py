"""The parsers that are fuzzed. Each may raise only the errors that its callers handle."""

import tempfile
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from ...agents.answers import read_code, read_edits, read_tagged
from ...core.errors import CheckerError, UsageError
from ...tools.law.extract import extract
from ...tools.repo.edits import Edit, apply_edits
from ...tools.repo.patches import read_patch
from ...tools.repo.paths import EditError
from ...tools.repo.snapshot import Snapshot, take_snapshot
from ...tools.retrieval.pairs import patched_paths
from ...tools.retrieval.query import Query
from ...tools.typecheck import mypy, pyright, tsc
from ...tools.typecheck.config import read_table
from ...tools.voting.examples import find_examples
from ...tools.voting.literals import parse_arguments
from ...tools.voting.task import read_claims, read_task

_NOTHING = Snapshot("empty", {})


@dataclass(frozen=True)
class Parser:
    """`share` is its weight among the parsers of its kind, which divide the cases."""

    name: str
    read: Callable[[str], object]
    samples: Sequence[str]
    refusals: tuple[type[Exception], ...] = ()
    share: int = 4

    @property
    def kind(self) -> str:
        return self.name.partition("/")[0]


def parsers() -> list[Parser]:
    texts = tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))
    source: bytes = texts["file"].encode()
    files = {"calc.py": source, "windows.txt": source.replace(b"\n", b"\r\n")}
    with tempfile.TemporaryDirectory(prefix="vouchgraph-") as folder:
        Path(folder, "calc.py").write_bytes(source)
        project = take_snapshot(Path(folder))
    return [
        Parser(
            "edits/answer",
            lambda text: apply_edits(_NOTHING, files, read_edits(text)),
            texts["answers"],
            (EditError,),
        ),
        Parser("edits/file", _edit_file, [texts["file"]], (EditError,)),
        Parser("edits/code", lambda text: (read_code(text), read_tagged(text, "probes")), texts["code"]),
        Parser(
            "patches/apply",
            lambda text: read_patch(project, _saved(text)),
            texts["patches"],
            (EditError,),
            share=1,
        ),
        Parser("patches/paths", lambda text: patched_paths(_typed(text)), texts["patches"]),
        Parser("checkers/mypy", mypy.read_errors, texts["mypy"], (ValueError,)),
        Parser("checkers/mypy-types", mypy.read_types, texts["mypy-messages"]),
        Parser("checkers/pyright", pyright.read_report, texts["pyright"], (ValueError,)),
        Parser("checkers/pyright-types", pyright.read_types, texts["pyright-messages"]),
        Parser("checkers/tsc", lambda text: tsc.read_errors(_typed(text)), texts["tsc"]),
        Parser(
            "checkers/tsconfig",
            lambda text: read_table(_NOTHING, "tsconfig.json", {"tsconfig.json": _saved(text)}),
            texts["tsconfig"],
            (CheckerError,),
        ),
        *(Parser(f"citations/{law}", partial(_citations, law), texts[law]) for law in ("ua", "kr", "us")),
        Parser("inputs/arguments", _arguments, texts["arguments"], (_RefusedError,)),
        Parser("inputs/task", _task, texts["tasks"], (UsageError,)),
        Parser("inputs/issue", _issue, texts["issues"]),
    ]


class _RefusedError(Exception):
    pass


def _saved(text: str) -> bytes:
    """A lone surrogate becomes bytes that are not UTF-8."""
    return text.encode(errors="surrogatepass")


def _typed(text: str) -> str:
    """Text that has been read from a file or a program holds no lone surrogate."""
    return text.encode(errors="replace").decode()


def _edit_file(text: str) -> None:
    """The file is the input, and the text sought is a third of it, as it is and indented."""
    lines = _typed(text).split("\n")
    part = lines[len(lines) // 3 : 2 * len(lines) // 3 + 1]
    for old in ("\n".join(part), "\n".join(f"  {line}" for line in part)):
        apply_edits(_NOTHING, {"a.py": _saved(text)}, [Edit("a.py", old, old)])


def _citations(law: str, text: str) -> None:
    mentions = extract(text, law, ["민법"])
    assert all(text[one.start : one.end] == one.text != "" for one in mentions), "a citation is misplaced"
    assert all(one.start <= following.start for one, following in pairwise(mentions)), "out of order"


def _arguments(text: str) -> None:
    try:
        written = str(parse_arguments(_typed(text)))
    except ValueError as error:
        raise _RefusedError from error
    assert str(parse_arguments(written)) == written, "the arguments change when they are read again"


def _task(text: str) -> None:
    read_task(_typed(text), "f")
    read_claims(_typed(text), "f")


def _issue(text: str) -> None:
    find_examples(_typed(text))
    Query(_typed(text))
