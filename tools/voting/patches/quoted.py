"""A reproducer and probes without a model, from calls that an issue quotes with their expected results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...repo.files import looks_like_test
from ...repo.project import Project
from ...repo.source import source_text
from ..examples import Example, find_examples
from ..expectation import meets
from ..grow import grow
from ..inputs import STRATEGIES
from .probes import Probe, ProbeSet, run_probes
from .reproducer import Reproducer

_GROWN = 24
_CHECK = """
def check(call, expected):
    signal.alarm(5)
    actual = call()
    if isinstance(expected, (list, tuple)) and isinstance(actual, collections.abc.Iterator):
        actual = type(expected)(actual)
    if isinstance(expected, float) and isinstance(actual, float) and math.isclose(actual, expected):
        return
    # 1 == True, and an object can claim to equal anything.
    alike = isinstance(actual, bool) == isinstance(expected, bool) and actual != object()
    assert alike and actual == expected, "got %r, expected %r" % (actual, expected)


def too_slow(*_):
    raise TimeoutError("no result after 5 s")


signal.signal(signal.SIGALRM, too_slow)
"""


@dataclass(frozen=True)
class Quoted:
    """The examples of one function, and the file that defines it. `failing` are those that go wrong now."""

    path: str
    function: str
    module: str
    examples: list[Example]
    failing: Sequence[Example] = ()

    @property
    def imports(self) -> str:
        return f"import importlib\n\n{self.function} = {self.subject}.{self.function}\n"

    @property
    def subject(self) -> str:
        return f"importlib.import_module({self.module!r})"

    def call(self, arguments: str) -> str:
        return f"{self.function}({arguments})"


def find_quoted(project: Project, text: str, ranked: Sequence[str]) -> list[Quoted]:
    """Return the examples in `text` whose function one of the `ranked` files defines; the first file wins."""
    by_function: dict[str, list[Example]] = {}
    for example in find_examples(text):
        by_function.setdefault(example.function.rpartition(".")[2], []).append(example)
    paths = [
        p for p in ranked if p.endswith(".py") and p in project.snapshot.entries and not looks_like_test(p)
    ]
    sources = dict(project.snapshot.read_many(paths))
    found: list[Quoted] = []
    for function, examples in by_function.items():
        definition = re.compile(rf"^def {re.escape(function)}\(", re.MULTILINE)
        if path := next((p for p in paths if definition.search(source_text(p, sources[p]))), None):
            found.append(_tried(project, Quoted(path, function, module_name(project, path), examples)))
    return found


def _tried(project: Project, one: Quoted) -> Quoted:
    probes = [Probe(call=one.call(example.arguments)) for example in one.examples]
    run = run_probes(project, [ProbeSet(source=one.imports, probes=probes, grown=True)], {}, {})
    failing = [e for e, outcome in zip(one.examples, run.outcomes, strict=True) if not meets(outcome, e)]
    return replace(one, failing=[] if run.load_error else failing)


def module_name(project: Project, path: str) -> str:
    roots = [root for root in project.environment.import_roots if path.startswith(f"{root}/")]
    inner = path.removeprefix(f"{max(roots, key=len)}/") if roots else path
    return inner.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def quoted_reproducer(quoted: Sequence[Quoted]) -> Reproducer | None:
    """Only the calls that go wrong now. One that holds may be a transcript of the bug, so it is a probe."""
    lines = [
        f"check(lambda: {one.subject}.{one.call(e.arguments)}, {e.expected})"
        for one in quoted
        for e in one.failing
    ]
    if not lines:
        return None
    header = "import collections.abc\nimport importlib\nimport math\nimport signal\n\n"
    return Reproducer(origin="issue", source=header + _CHECK + "\n".join(lines) + "\n")


def grown_probes(project: Project, one: Quoted) -> ProbeSet:
    """The examples that hold now or that the function's file documents, and inputs grown from them all."""
    asked = [example.arguments for example in one.examples]
    text = source_text(one.path, project.snapshot.read(one.path) or b"")
    documented = {
        e.arguments: e.expected
        for e in find_examples(text, one.function, task=True)
        if e.arguments not in asked
    }
    seeds = [*asked, *documented]
    documented |= {e.arguments: e.expected for e in one.examples if e not in one.failing}
    probes = [
        Probe(call=one.call(arguments), expected=expected) for arguments, expected in documented.items()
    ]
    # Only inputs close to the examples: a crash on one that the function never promised to take would count.
    strategy = project.settings.input_strategy
    inputs = grow(seeds, _GROWN) if strategy == "default" else STRATEGIES[strategy](seeds, [], _GROWN)
    probes += [Probe(call=one.call(arguments)) for arguments in inputs if arguments not in seeds]
    return ProbeSet(source=one.imports, probes=probes, grown=True)
