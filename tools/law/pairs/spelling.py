"""Where a citation spells its number and its act, and what else would look the same in their place."""

import re

from ..extract import Mention
from ..jurisdictions import written

Span = tuple[int, int]

_ACTS = {
    "ua": re.compile(r"\b[А-ЯЄІЇ][А-ЯЄІЇап]{0,3}[А-ЯЄІЇ]\b|\b[А-ЯЄІЇ]\w+ого(?: \w+ого)?(?= кодексу)"),
    "kr": re.compile(r"^[가-힣][가-힣 ]*?(?=」? ?제 ?\d)|(?<=^「)[가-힣 ]+(?=」)"),
    "us": re.compile(r"\b\d+(?= ?U\. ?S\. ?C)|(?<=[Tt]itle )\d+\b"),
}
# A Korean particle agrees with the last sound of the number before it: 의2는, 의3은, 의7로.
_LAST_SOUND = str.maketrans("0123456789", "ㅁㄹㅏㅁㅏㅏㅁㄹㄹㅏ")


def spelt(article: str, law: str) -> str:
    """An article's number as it stands in a citation."""
    return written(law, "", article).removeprefix(" 제") if law == "kr" else article


def number_span(mention: Mention, law: str) -> Span | None:
    """Where the article's number stands in the text, if it is spelt in the plain way."""
    return _only(re.compile(rf"(?<![0-9]){re.escape(spelt(mention.article or '', law))}(?![0-9])"), mention)


def act_span(mention: Mention, law: str) -> Span | None:
    """Where the words that tell one code from another stand: a title's number, a name, an abbreviation."""
    return _only(_ACTS[law], mention)


def shape(words: str) -> str:
    """Two spellings of one shape differ in no length, case, script, punctuation or grammar."""
    return "".join(map(_kind, words)) + (
        words[-1].translate(_LAST_SOUND) if re.search(r"의\d+$", words) else ""
    )


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return "0" if character.isdigit() else character


def _only(pattern: re.Pattern[str], mention: Mention) -> Span | None:
    found = list(pattern.finditer(mention.text))
    return (mention.start + found[0].start(), mention.start + found[0].end()) if len(found) == 1 else None
