"""Dates that sources leave out: above all, when an act's present numbering began."""

from datetime import date

from ..jurisdictions import fold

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
# Repeals that an amending act's addenda delayed past its own day of effect, which is all that sources give.
DELAYED = {("형법", article, date(2023, 8, 8)): date(2024, 2, 9) for article in ("251", "272")}
# Enacting a title of the US Code as a whole sweeps its old sections away, and leaves no stubs.
_TITLES_ENACTED = {
    "1947-07-30": (1, 4, 9), "1948-06-25": (3, 18, 28), "1952-07-19": (35,), "1954-08-16": (26,),
    "1954-08-31": (13,), "1956-08-10": (10, 32), "1958-08-27": (23,), "1962-09-07": (37,), "1966-09-06": (5,),
    "1968-10-22": (44,), "1970-08-12": (39,), "1976-10-19": (17,), "1978-11-06": (11,), "1982-09-13": (31,),
    "1994-07-05": (49,), "1998-08-12": (36,), "2002-08-21": (40,), "2006-10-06": (46,), "2011-01-04": (41,),
    "1991-08-06": (38,), "2018-12-04": (14,),  # These two were renumbered after their enactment.
}  # fmt: skip
_ENACTED = {
    fold(f"{title} U.S.C."): date.fromisoformat(day)
    for day, titles in _TITLES_ENACTED.items()
    for title in titles
}


def numbering_from(key: str) -> date | None:
    return REWORDED.get(key) or _REPLACED_A_NAMESAKE.get(key) or _ENACTED.get(key)
