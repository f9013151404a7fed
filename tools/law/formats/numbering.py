"""When an act's present numbering began. Sources that list only today's articles do not say so."""

from collections import Counter
from datetime import date

from ..jurisdictions import fold
from ..records import Life

# Law 2147-VIII gave three procedure codes a new text. Articles added since then have hyphenated numbers.
REWORDED = {
    fold(name): date(2017, 12, 15)
    for name in (
        "Цивільний процесуальний кодекс України",
        "Господарський процесуальний кодекс України",
        "Кодекс адміністративного судочинства України",
    )
}
_REPLACED_A_NAMESAKE = {
    fold("Кримінальний кодекс України"): date(2001, 9, 1),
    fold("Земельний кодекс України"): date(2002, 1, 1),
    fold("Митний кодекс України"): date(2012, 6, 1),
    fold("Кримінальний процесуальний кодекс України"): date(2012, 11, 20),
    fold("Про правовий режим воєнного стану"): date(2015, 6, 11),
    fold("Про виконавче провадження"): date(2016, 10, 5),
}
# Enacting a title of the US Code as a whole sweeps its old sections away, and leaves no stubs.
_ENACTED_TITLES = "1 3 4 5 9 10 11 13 14 17 18 23 26 28 31 32 35 36 37 38 39 40 41 44 46 49"
_ENACTED = {fold(f"{title} U.S.C.") for title in _ENACTED_TITLES.split()}


def numbering_from(key: str, lives: list[Life]) -> date | None:
    if key in _ENACTED:
        starts = Counter(life.not_before for life in lives if life.not_before)
        return max((day for day, n in starts.items() if n >= 0.15 * starts.total()), default=None)
    return REWORDED.get(key) or _REPLACED_A_NAMESAKE.get(key)
