"""Matching the names of acts, however they are spaced and punctuated."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

_NOT_A_LETTER = re.compile(r"[\W_ㆍᆞʼ]")


def name_key(name: str) -> str:
    """Return what two spellings of one name have in common."""
    return _NOT_A_LETTER.sub("", name).lower()


@lru_cache(maxsize=8)
def name_index(acts: frozenset[str]) -> Mapping[str, str]:
    """Return each name by its key. Of two spellings of a name, the one with more spaces is the newer."""
    ordered = sorted(acts, key=lambda act: (len(act), act))
    return {name_key(unicodedata.normalize("NFC", act)): act for act in ordered}
