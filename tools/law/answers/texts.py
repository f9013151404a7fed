"""The store's text of an article, and how far it can be taken for the wording of a day."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from ....core.results.cite import Provision
from ..extract.page import day as calendar_day
from ..jurisdictions import written
from ..records import Life
from ..store import Store

EDITORS_NOTE = re.compile(
    r"<(?:개정|신설|\d{4}\.)[^<>]{0,900}>|\[[^][]{0,20}(?:개정|신설)[^][]{0,300}\]|\{[^{}]{0,2000}\}"
)

# Sources leave Markdown, the spaces around a superscript, and the heading of the next chapter.
_LITTER = re.compile(
    r"\*\*|\\(?=[.)\[\]*])|(?<=\d) (?=-\d)|(?<=\d) (?=[.)] )"
    r"|\n(?i:глава|розділ|підрозділ|книга|параграф|§) [\dIVXІХ][^;]{0,400}(?<![.;])\Z"
)
_DATE = re.compile(r"(?P<y>\d{4})\. ?(?P<m>\d\d?)\. ?(?P<d>\d\d?)|(?P<D>\d\d)\.(?P<M>\d\d)\.(?P<Y>\d{4})")
# Without a mark from the importer, a text that stops in mid-sentence may still have been cut.
_ENDED = re.compile(
    r"(?<!\.\.)[.!?][\s\"”»)]*\Z|[>\]}]\Z|\n\s*(?:\d{1,3}(?:의\d+)?|[가-하])\. [^\n]*[가-힣)]\Z"
)


@dataclass(frozen=True)
class Article:
    """`whole`: the text is not cut short. `amended`: its own notes show that it changed after the day."""

    provision: Provision
    life: Life
    whole: bool
    amended: bool


def read_articles(store: Store, wanted: Iterable[tuple[Life, date]]) -> list[Article]:
    """Fetch the texts of lives that were read without them, each as seen from a day."""
    wanted = list(wanted)
    full = {
        life._replace(text=None, text_as_of=None): life
        for life in store.read_lives({life.act for life, _ in wanted}, texts=True)
    }
    return [_article(store, full[life], day) for life, day in wanted]


def _article(store: Store, life: Life, day: date) -> Article:
    act, text = store.acts[life.act].name, _LITTER.sub("", life.text or "")
    whole, amended = bool(_ENDED.search(text)) and not text.endswith("…"), noted_after(text, day)
    caveats = [] if whole else ["the store's text is cut short" if text else "the store has no text of it"]
    if amended:
        caveats.append(f"the store's text was amended after {day}")
    elif text and life.ended:
        caveats.append(f"the store's text is the last wording, which may not be that of {day}")
    elif text and life.text_as_of != day:
        dated = f"the wording of {life.text_as_of}" if life.text_as_of else "undated"
        caveats.append(f"the store's text is {dated}, and may not be that of {day}")
    provision = Provision(
        name=written(store.law, act, life.article),
        act=act,
        article=life.article,
        title=life.title,
        text=text or None,
        caveat="; ".join(caveats) or None,
    )
    return Article(provision, life, whole, amended)


def noted_after(text: str, day: date, *, every: bool = False) -> bool:
    """Whether any date in the editor's notes, or `every` one, is after the day."""
    stated = (match for note in EDITORS_NOTE.findall(text) for match in _DATE.finditer(note))
    days = (calendar_day(*(m[part] or m[part.upper()] for part in "ymd")) for m in stated)
    later = [changed > day for changed in days if changed]
    return any(later) and (all(later) or not every)
