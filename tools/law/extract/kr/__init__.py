"""Citations in Korean legal writing."""

from ..page import Page
from .acts import Acts
from .articles import find_articles
from .others import find_others

LETTERS = ("第條項號", "제조항호")


def search(page: Page, acts: frozenset[str], within: str | None) -> None:
    """Record every citation on the page."""
    names = Acts(page, acts, within)
    find_others(page, names, find_articles(page, names))
