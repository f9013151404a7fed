"""Matching the names of acts, however they are spaced and punctuated."""

from collections.abc import Mapping
from functools import lru_cache

from ..jurisdictions import fold


@lru_cache(maxsize=8)
def name_index(acts: frozenset[str]) -> Mapping[str, str]:
    """Return each name by its key. Of two spellings of a name, the one with more spaces is the newer."""
    ordered = sorted(acts, key=lambda act: (len(act), act))
    return {fold(act): act for act in ordered}
