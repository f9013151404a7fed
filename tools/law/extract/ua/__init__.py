"""Citations in Ukrainian legal writing."""

from ..page import Page
from .acts import find_acts
from .articles import find_articles
from .others import find_others

LETTERS = ("ABCEHIKMOPTXYaceiopxyÏï", "АВСЕНІКМОРТХУасеіорхуЇї")


def search(page: Page, acts: frozenset[str], within: str | None) -> None:
    """Record every citation on the page."""
    names = find_acts(page, acts, within)
    cited = find_articles(page, names)
    find_others(page, names, cited)
