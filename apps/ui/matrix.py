"""The matrix of candidates against inputs, laid out for reading: the inputs that matter come first."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from ...core.results.session import SessionResult
from ...core.results.vote import Difference

UNPATCHED = "(unpatched)"
MOST_INPUTS, MOST_ROWS, MOST_MEMBERS = 120, 60, 3
COLOURS = 6
_CHARACTERS_ACROSS = 145

Topic = Literal["disputed", "changed", "same"]
_TOPICS: tuple[Topic, ...] = ("disputed", "changed", "same")
# In `f(1).g(2)` the first bracket is not the one that the last closes.
_CALL = re.compile(r"([\w.]+)\(((?:(?!\)[.(\[]).)*)\)", re.DOTALL)
_NO_VALUE = re.compile(r"raises |(timeout|crashed|unprintable|unstable|skipped)(:|$)")


@dataclass(frozen=True)
class Group:
    """A cluster under its letter, or the unpatched code, or those that were ruled out.

    `tone` names its colour. `shown` are the members that have a row.
    """

    letter: str
    tone: str
    members: list[str]
    shown: list[str]


@dataclass(frozen=True)
class Answer:
    """One outcome of one input. Its `mark` and `tone` are those of the best group that gives it."""

    text: str
    mark: str
    tone: str
    names: list[str]

    @property
    def fails(self) -> bool:
        return bool(_NO_VALUE.match(self.text))


@dataclass(frozen=True)
class Column:
    input: str
    label: str
    topic: Topic
    answers: list[Answer]
    by_name: dict[str, Answer]


@dataclass(frozen=True)
class Matrix:
    groups: list[Group]
    columns: list[Column]
    inputs: int
    hidden_rows: int
    function: str | None

    @property
    def has_unpatched(self) -> bool:
        return self.groups[0].tone == "base"

    @property
    def has_failures(self) -> bool:
        return any(answer.fails for column in self.columns for answer in column.answers)

    @property
    def shows_values(self) -> bool:
        """Whether most outcomes fit in their cells. Cut short, they would all look alike."""
        lengths = [len(answer.text) for column in self.columns for answer in column.answers]
        return median(lengths or [0]) <= _CHARACTERS_ACROSS / len(self.columns) - 3

    @property
    def topics(self) -> list[tuple[Topic, int]]:
        return list(Counter[Topic](column.topic for column in self.columns).items())


def clusters_of(result: SessionResult) -> list[Group]:
    """Clusters are lettered by rank: A to Z, then A2 to Z2, and so on."""
    return [
        Group(
            f"{chr(ord('A') + rank % 26)}{rank // 26 + 1 if rank >= 26 else ''}",
            f"k{rank % COLOURS}",
            cluster.members,
            cluster.members[:MOST_MEMBERS],
        )
        for rank, cluster in enumerate(result.clusters)
    ]


def matrix_of(result: SessionResult) -> Matrix | None:
    """None where no input was run."""
    given = {one.input for one in result.outcomes}
    rows = [*result.outcomes, *(one for one in result.differences if one.input not in given)]
    ran = dict.fromkeys(name for row in rows for name in row.outcomes)
    if not ran:
        return None
    clusters = clusters_of(result)
    standing = {name for group in clusters for name in group.members}
    out = [name for name in ran if name not in standing and name != UNPATCHED]
    groups = [Group("=", "base", [UNPATCHED], [UNPATCHED])] * (UNPATCHED in ran) + clusters
    groups += [Group("×", "out", out, out[: 3 * MOST_MEMBERS])] * bool(out)
    group_of = {name: group for group in groups for name in group.members}
    function = _shared_function([row.input for row in rows])
    columns = [_column(row, _label(row.input, function), group_of, standing) for row in rows]
    columns.sort(key=lambda column: (_TOPICS.index(column.topic), len(column.input)))
    # Inputs that split the candidates in the same way stand together.
    alike: dict[tuple[str, ...], list[Column]] = {}
    for column in columns[:MOST_INPUTS]:
        alike.setdefault((column.topic, *(one.mark for one in column.by_name.values())), []).append(column)
    kept: list[Group] = []
    for group in groups:
        if sum(len(one.shown) for one in kept) < MOST_ROWS:
            kept.append(group)
    hidden = sum(len(group.members) for group in groups[len(kept) :])
    return Matrix(kept, [column for run in alike.values() for column in run], len(columns), hidden, function)


def _column(row: Difference, label: str, group_of: Mapping[str, Group], standing: set[str]) -> Column:
    answers: dict[str, Answer] = {}
    by_name: dict[str, Answer] = {}
    for name, group in group_of.items():
        if (text := row.outcomes.get(name)) is not None:
            by_name[name] = answers.setdefault(text, Answer(text, group.letter, group.tone, []))
            by_name[name].names.append(name)
    # Where no candidate stands, what tells the others apart is all there is to see.
    compared = standing or row.outcomes.keys() - {UNPATCHED}
    texts = {text for name, text in row.outcomes.items() if name in compared}
    changed = UNPATCHED in row.outcomes and texts - {row.outcomes[UNPATCHED]}
    topic = "disputed" if len(texts) > 1 else "changed" if changed else "same"
    return Column(row.input, label, topic, list(answers.values()), by_name)


def _shared_function(inputs: Sequence[str]) -> str | None:
    names = {call[1] if (call := _CALL.fullmatch(text)) and call[2] else None for text in inputs}
    return names.pop() if len(names) == 1 else None


def _label(text: str, function: str | None) -> str:
    """An input without what all of them share: the function's name, or a probe's prefix."""
    if function:
        return text[len(function) + 1 : -1]
    probe = re.fullmatch(r"probe_(\w+)\(\)", text)
    return probe[1].replace("_", " ") if probe else text
