"""Where the name of an unknown act starts. Korean has no capitals, so the words' endings must tell."""

import re

from ..page import Page

LONGEST_NAME = 100

_LINKED = re.compile(r"(?:관한|위한|대한|따른|의한|인한|관하는|및|등)\Z")
_WORD_BEFORE = re.compile(r"(?<![가-힣一-龥A-Za-z0-9·])[가-힣一-龥A-Za-z0-9·]{1,60}+ ?\Z")
_GENERIC = re.compile(
    r"법률|(?:특별|특례|(?:특별|임시)조치|기본|촉진|지원)?법|규칙|규정|조례|(?:긴급명)?령|협약|조약"
    r"|협정|지침|고시|기준"
)
_OUTSIDE_ANY_NAME = re.compile(
    r"(?:[은는이고며면여서다된될할던히게만라니데써]|[으므]로|에도|대해|의해|[0-9][조항호목]\w{0,2}|법"
    r"|법률|령|규칙|개정전)\Z"
    r"|^(?:구|위|동|그|또|즉|각|바|현행|개정|한편|또한|결국|당시|같은|정한|소정의|경우|결과|이상|참조"
    r"|그러나|[원피]고가)\Z"
)
_INFLECTED = re.compile(r"[의에을를와과한가로도나인른어아상]\Z")
_SHORT_NAME_WORDS = 3
_NOUN_BEFORE = re.compile(r"(?<![가-힣])[가-힣]{2,12} \Z")
_NO_QUALIFIER = re.compile(
    r"(?:부터|까지|만큼|처럼|보다|대로|마다|다시|[려저리듯때시후전중내등건죄]|하자|까닭|지만"
    r"|법령|법조|조문|조항|규정|근거|관련|관계"
    r"|적용|해당|참고|예컨대|가령|통상|원칙|실제|대한민국|한국|국내|행위|책임|청구권?|배상|요건|쟁점|판단|검토|결론"
    r"|답변|질문|이유|취지|위반|현재|우선|일단|다음|모두|각각|일반|기존|종래|전제|유추|준용|대신|이하|이때|포함)\Z"
)


def qualifier(page: Page, start: int, floor: int) -> str | None:
    """Return the bare noun that makes another name of a known one, as in "인공지능 저작권법"."""
    before = page.behind(_NOUN_BEFORE, start, 13, floor)
    if not before or page.as_written(before.start(), start) != before[0]:
        return None
    noun = before[0].strip()
    others = (_OUTSIDE_ANY_NAME, _INFLECTED, _LINKED, _NO_QUALIFIER)
    return None if any(pattern.search(noun) for pattern in others) else noun


def start_of_name(page: Page, end: int, floor: int) -> int:
    """Return where the name that ends at `end` starts, which is `end` if no word ends there."""
    words: list[re.Match[str]] = []
    start = end
    while end - start < LONGEST_NAME and (word := page.behind(_WORD_BEFORE, start, 61, floor)):
        if words and _OUTSIDE_ANY_NAME.search(word[0].strip()) and not _LINKED.search(word[0].strip()):
            break
        words.append(word)
        start = word.start()
    if len(words) < 2:
        return start
    written = [word[0].strip() for word in words]
    if written[0].startswith("관한") or (_GENERIC.fullmatch(written[0]) and _LINKED.search(written[1])):
        return start
    # "자동차 운수사업법" is one name, "규정인 회사정리법" is not:
    # plain nouns count only if nothing else leads up to them.
    nouns = next(
        (index for index, word in enumerate(written) if index and _INFLECTED.search(word)), len(words)
    )
    set_off = not page.text[start - 2 : start].strip()[-1:].isalpha() or page.text.endswith("구 ", 0, start)
    if nouns == len(words) and set_off:
        return start
    return words[min(nouns, _SHORT_NAME_WORDS) - 1 if _GENERIC.fullmatch(written[0]) else 0].start()
