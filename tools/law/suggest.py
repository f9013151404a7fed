"""The provision that a bad citation most likely meant."""

import re
from collections.abc import Callable, Iterable
from datetime import date

from .jurisdictions import number, written
from .records import provision
from .standing import Finding, Statute

Scorer = Callable[[list[str]], list[float]]


def suggest(
    law: str,
    statute: Statute,
    article: str,
    day: date,
    finding: Finding,
    others: Iterable[Statute],
    score: Scorer | None,
) -> str | None:
    """Return a provision in force on `day`, or nothing where there is no reason to prefer one.

    `others` are the acts that the same text cites. `score` rates provisions against the query.
    """
    life = finding.life
    if life and life.moved_to and life.ended and life.ended <= day:
        return life.moved_to
    standing = {a: life for a, lives in statute.articles.items() for life in lives if life.stands(day)}
    if finding.status == "not_in_force":
        same = [a for a, other in standing.items() if life and life.title and other.title == life.title]
        return written(law, statute.act.name, same[0]) if len(same) == 1 else None
    if flattened := [a for a in standing if _bare(a) == _bare(article)]:
        return written(law, statute.act.name, flattened[0])
    slips = [
        (statute, a) for a in standing if _one_slip(_bare(article), _bare(a)) or a == str(number(article))
    ]
    slips.sort(key=lambda slip: (number(slip[1]) != number(article), _distance(article, slip[1])))
    elsewhere = [(o, article) for o in others if o is not statute and o.on(article, day).status == "grounded"]
    options = [*elsewhere, *slips]
    if options and score:
        scores = score([provision(option.act.key, a) for option, a in options])
        options = [options[scores.index(max(scores))]]
    return written(law, options[0][0].act.name, options[0][1]) if options else None


def _bare(article: str) -> str:
    return re.sub(r"[-의]", "", article).lower()


def _distance(cited: str, real: str) -> tuple[bool, int]:
    """Swapped or doubled digits are likelier than a wrong one."""
    return set(cited) != set(real), abs(number(cited) - number(real))


def _one_slip(cited: str, real: str) -> bool:
    """One character too many, too few or wrong, or two swapped."""
    shared = next((i for i, (a, b) in enumerate(zip(cited, real, strict=False)) if a != b), None)
    if shared is None:
        return abs(len(cited) - len(real)) == 1
    a, b = cited[shared:], real[shared:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a[1::-1] + a[2:] == b
