"""Which language a text is in, as far as its letters tell."""

import re

LANGUAGES = {"ua": "Ukrainian", "kr": "Korean", "us": "English"}

_WORDS = {"ua": re.compile(r"(?i)[а-яіїєґ]+"), "kr": re.compile(r"[가-힣]+"), "us": re.compile(r"[A-Za-z]+")}
_OTHER_WORDS = re.compile(r"(?i)[^\W\d_a-zа-яіїєґ가-힣]")
_RUSSIAN = re.compile(r"(?i)[ыэъё]|\b(?:и|что|как|ли|если|можно)\b")


def language_of(text: str) -> str | None:
    """Return the jurisdiction whose language the text seems to be in, or None for any other language."""
    counts = {law: len(words.findall(text)) for law, words in _WORDS.items()}
    law = max(counts, key=counts.__getitem__)
    if counts[law] <= len(_OTHER_WORDS.findall(text)) // 2 or (law == "ua" and _RUSSIAN.search(text)):
        return None
    return law
