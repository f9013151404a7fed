"""Citations in American legal writing."""

from ..page import Page
from .cases import find_cases
from .instruments import find_instruments, find_named_acts
from .statutes import find_statutes

LETTERS = ("АВСЕНКМОРЅТХасеорѕхіΑΒϹΕΟ", "ABCEHKMOPSTXaceopsxiABCEO")


def search(page: Page, acts: frozenset[str], within: str | None) -> None:
    """Record every citation on the page. Titles of the Code go by number, so `acts` is not needed."""
    find_instruments(page)
    find_statutes(page, within)
    find_cases(page)
    find_named_acts(page)
