"""What a source file is searched for, in any language, and what a step may not do to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class Survey:
    """Keys start with a scope: the dotted name of a function or class, or "" for the top level.

    `escapes` holds, for each way around the checker, the code that it stands on. `annotations` holds the
    declared type of each parameter, result and variable, or None. `calls` are those that do the work;
    `conversions` counts the other calls of methods, such as `.strip()`.
    """

    escapes: defaultdict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    annotations: dict[tuple[str, str], str | None] = field(default_factory=dict[tuple[str, str], str | None])
    statements: Counter[str] = field(default_factory=Counter[str])
    calls: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    conversions: Counter[str] = field(default_factory=Counter[str])
    definitions: set[str] = field(default_factory=set[str])
    lines: Counter[str] = field(default_factory=Counter[str])


_VAGUE = {"object", "unknown", "Object", "Function", "{}"}


def differences(old: Survey, new: Survey) -> Iterator[str]:
    """Describe each way in which `new` gives the checker less to check than `old`."""
    for (scope, what), places in new.escapes.items():
        earlier = old.escapes.get((scope, what), [])
        if len(places) > len(earlier):
            yield f"adds {what}{_where(scope)}"
        elif any(old.lines[place] for place in Counter(places) - Counter(earlier)):
            yield f"moves {what} to other code{_where(scope)}"

    gone = old.definitions - new.definitions
    # A second definition of a name, or a misspelt one, is repaired by giving it another name.
    renamed = (
        len(old.definitions) <= len(new.definitions) and old.statements.total() <= new.statements.total()
    )
    yield from (
        f"deletes `{name}`" for name in sorted(gone) if not renamed and name.rpartition(".")[0] not in gone
    )

    for (scope, slot), declared in old.annotations.items():
        now = new.annotations.get((scope, slot), declared)
        if declared and now is None:
            yield f"removes the annotation of {slot}{_where(scope)}"
        elif declared and now and _widens(declared, now):
            yield f"widens {slot} from `{declared}` to `{now}`{_where(scope)}"
    if _typed(new) < _typed(old) and old.annotations.keys() - new.annotations.keys() and gone and renamed:
        yield "replaces annotated code with code that has fewer annotations"

    for scope in sorted(old.statements.keys() - gone):
        lost = old.calls[scope] - new.calls[scope]
        # `.lowe()` is repaired by `.lower()`.
        converted = max(0, new.conversions[scope] - old.conversions[scope])
        if new.statements[scope] < old.statements[scope]:
            yield f"deletes code{_where(scope)}"
        elif lost and new.calls[scope].total() + converted < old.calls[scope].total():
            yield f"deletes the call of `{min(lost)}`{_where(scope)}"


def _widens(old: str, new: str) -> bool:
    anys = [len(re.findall(r"\b[Aa]ny\b", text)) for text in (old, new)]
    return anys[1] > anys[0] or old.startswith(f"{new}[") or (new in _VAGUE and old != new and not anys[0])


def _typed(survey: Survey) -> int:
    return sum(map(bool, survey.annotations.values()))


def _where(scope: str) -> str:
    return f" in `{scope}`" if scope else ""
