"""Reading, backwards from an article, the name of the act that it belongs to."""

import re
from dataclasses import dataclass, replace

from ...jurisdictions import fold
from ..names import name_index
from ..page import UNRESOLVED, Page, Source, day
from .short_names import SHORT_NAMES
from .words import LONGEST_NAME, qualifier, start_of_name

PRIVATE = Source("unresolved", key="private")
"""A contract or a company's own rules: articles of these are no citations."""

_OPENERS = {"」": "「", "』": "『", '"': '"', "'": "'", ">": "<", "》": "《", "〉": "〈", "]": "["}
_BRACKETS = re.compile(r"[(\[](?:[^()\[\]]{1,200}+|[(\[][^()\[\]]{0,100}+[)\]]){1,7}+[)\]] ?\Z")
_PARTICLE = re.compile(
    r"(?<=[법률령칙」』)])(?:상의?|의|은|는|도|에서는?|에는| ?중|,"
    r"|:|(?: ?제 ?[0-9]{1,2} ?[편장절관]){1,4}) ?\Z"
)
_ANNEX = re.compile(r"(?:시행 ?령|시행 ?규칙|시행세칙|부 ?칙)\Z")
_LAW_ENDING = re.compile(r"(?:법|법률|法)\Z")
_REGULATION_ENDING = re.compile(r"(?:령|규칙|규정|조례|세칙|고시|지침|예규|규준|기준|요령)\Z")
_TREATY_ENDING = re.compile(r"(?:협약|조약|협정|의정서|헌장|조례안|법안)\Z")
_PRIVATE_ENDING = re.compile(
    r"(?:정관|약관|계약서?|약정서?|합의서|각서|규약|회칙|학칙|사규|내규|취업 ?규칙|단체 ?협약"
    r"|(?<![가-힣])(?<!공무원 )(?:인사|인사관리|보수|복무|상벌|징계|퇴직금|퇴직금지급) ?규정)\Z"
)
_POINTER = re.compile(
    r"(?<![가-힣])(?:(?P<same>같은|동|위|이|본|그|당해|해당|상기|전기|개정|현행|신|구) ?)?"
    r"(?P<noun>법률|법|영|령|규칙|규정|조례|협약|특례법|특별법)\Z"
)
_SAME = re.compile(r"(?<![가-힣])(?:같은|동|위|그) ?\Z")
_GLUED = re.compile(
    r"(?:[은는을를며면여와]|[으므]로|에서|하고|있고|소정의|따라|현행|같은|및|(?<![가-힣])[구위신동])\Z"
)
_FORMER = re.compile(
    r"(?<![가-힣])(?:\(구\)|구|舊|(?:개정|폐지)(?:되기)? ?이?전의?|종전의?|폐지된) ?[「『\"']?\Z"
)
_FOREIGN = re.compile(
    r"(?<![가-힣])(?:독일|일본국?|프랑스|미국|영국|중국|스위스|오스트리아|대만|북한|의용|중화민국|연방"
    r"|(?:뉴욕|캘리포니아|델라웨어) ?주)의? (?:구 )?\Z"
)
_CURRENT = re.compile(r"현행 ?\Z")
_SUPERSEDED = re.compile(r"(?:되기|개정|폐지|변경|삭제) ?이?전|전의 ?것|폐지")
_DATE = re.compile(r"([0-9]{4}) ?[.년] ?([0-9]{1,2}) ?[.월] ?([0-9]{1,2})")
DEFINITION = re.compile(
    r"이하,? ?(?:(?:단순히|줄여서?|편의상) )?[\"'「]?(?P<alias>[가-힣·][가-힣· ]{0,30}?)[\"'」]? ?"
    r"(?:이?라고?만?|으?로 약칭|\))"
)


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    source: Source


def as_of(source: Source, remarks: str) -> Source:
    """Apply "(2016. 1. 6. … 개정되기 전의 것)", whose last date is when the next version was promulgated."""
    if source is PRIVATE or not _SUPERSEDED.search(remarks):
        return source
    dates = _DATE.findall(remarks)
    return replace(source, former=True, former_date=day(*dates[-1], before=True) if dates else None)


def _annexed(source: Source, annex: str) -> Source:
    """Return the decree, rules or addenda of an act."""
    if source.act is None:
        return source
    if annex == "부칙":
        return replace(source, act=f"{source.act.removesuffix(' 부칙')} 부칙")
    return Source("regulation", f"{_parent(source.act)} {annex}", inferred=source.inferred)


def _parent(act: str) -> str:
    return act.removesuffix(" 부칙").removesuffix(" 시행령").removesuffix(" 시행규칙")


class Acts:
    """Names are to be read in order, since "같은 법" and defined short names depend on earlier ones."""

    def __init__(self, page: Page, acts: frozenset[str], within: str | None) -> None:
        self._page = page
        self._text = page.text
        self._index = name_index(acts)
        self._aliases: dict[str, Source] = {}
        self._last = self._last_law = Source("statute", within) if within else UNRESOLVED
        self._last_regulation = UNRESOLVED

    def knows(self, act: str) -> bool:
        return fold(act) in self._index or act in SHORT_NAMES.values()

    def note(self, source: Source) -> None:
        """Make `source` what the next "같은 법" means."""
        self._last = source
        if source.kind == "regulation":
            self._last_regulation = source
        if source.act and _LAW_ENDING.search(law := _parent(source.act)):
            if source.kind == "statute":
                self._last_law = replace(source, act=law)
            elif law != self._last_law.act:
                self._last_law = Source("statute", law)
        elif source.key and _LAW_ENDING.search(source.key):
            self._last_law = source

    def define(self, alias: str, source: Source) -> None:
        self._aliases[fold(alias)] = replace(source, inferred=False)

    def before(self, end: int, floor: int, depth: int = 0) -> Name | None:
        """Return the name that ends at `end`, with any brackets after it, and starts at `floor` or later."""
        page, text = self._page, self._text
        if not depth and (particle := page.behind(_PARTICLE, end, 28, floor)):
            end = particle.start()
        remarks = ""
        for _ in range(3):
            end -= end > floor and text[end - 1] == " "
            brackets = page.behind(_BRACKETS, end, 300, floor) if text[end - 1 : end] in ")]" else None
            if not brackets:
                break
            remarks, end = brackets[0] + remarks, brackets.start()
        if end <= floor or depth > 3:
            return None
        name = (
            self._quoted(end, floor, depth) if text[end - 1] in _OPENERS else self._plain(end, floor, depth)
        )
        if not name or name.source is PRIVATE:
            return name
        start, source = name.start, name.source
        plain = not (depth or source.inferred or text[end - 1] in _OPENERS)
        if foreign := page.behind(_FOREIGN, start, 14, floor):
            return Name(foreign.start(), Source("unresolved", key=text[foreign.start() : end]))
        if former := page.behind(_FORMER, start, 12, floor):
            start, source = former.start(), replace(source, former=True)
        elif page.behind(_CURRENT, start, 3):
            source = replace(source, former=False, former_date=None)
        elif plain and source.act and (noun := qualifier(page, start, floor)):
            source = replace(source, doubt=f"the text may mean another act, {noun} {text[start:end]}")
        source = as_of(source, remarks)
        if source.act and source.former and "이하 같다" in remarks:
            self.define(source.act, source)
        return Name(start, source)

    def _quoted(self, end: int, floor: int, depth: int) -> Name | None:
        """Read a name in quotation marks, which is taken whole."""
        opener = self._text.rfind(_OPENERS[self._text[end - 1]], max(floor, end - LONGEST_NAME), end - 1)
        name = self.before(end - 1, opener + 1, depth + 1) if opener >= 0 else None
        if not name:
            return None
        if self._text[opener + 1 : name.start].strip() and name.source is not PRIVATE:
            return Name(opener, self._unknown(self._text[opener + 1 : end - 1].strip()) or UNRESOLVED)
        return Name(opener, name.source)

    def _plain(self, end: int, floor: int, depth: int) -> Name | None:
        page = self._page
        if private := page.behind(_PRIVATE_ENDING, end, 10, floor):
            return Name(private.start(), PRIVATE)
        known = self._known(end, floor)
        if annex := page.behind(_ANNEX, end, 6, floor):
            if known and known.start < annex.start():
                return known
            kind = annex[0].replace(" ", "")
            if parent := self.before(annex.start(), floor, depth + 1):
                source = replace(
                    _annexed(parent.source, kind), former=parent.source.former and not parent.source.inferred
                )
                return Name(parent.start, parent.source if parent.source is PRIVATE else source)
            if known:
                return known
            start = start_of_name(page, end, floor)
            same = page.behind(_SAME, annex.start(), 4, floor)
            if not same and kind != "부칙" and self._text[annex.start() - 1 : annex.start()].isalpha():
                return Name(start, Source("regulation", self._text[start:end]))
            owner = self._last if kind == "부칙" else self._last_law
            return Name((same or annex).start(), _annexed(replace(owner, inferred=bool(owner.act)), kind))
        pointer = page.behind(_POINTER, end, 8, floor)
        if (
            known
            and not (pointer and pointer["same"] and pointer.start() < known.start)
            and not self._linked(known.start, pointer, floor)
        ):
            return known
        if pointer and not self._linked(pointer.start(), pointer, floor):
            return self._pointed(pointer)
        start = start_of_name(page, end, floor)
        source = self._unknown(self._text[start:end])
        return Name(start, source) if source else None

    def _linked(self, start: int, pointer: re.Match[str] | None, floor: int) -> bool:
        """Whether a "법률" or "규칙" is only the last word of a longer name."""
        if not pointer or pointer["same"] or start != pointer.start() or len(pointer["noun"]) < 2:
            return False
        return start_of_name(self._page, pointer.end(), floor) < start

    def _pointed(self, pointer: re.Match[str]) -> Name | None:
        noun, same = pointer["noun"], pointer["same"]
        if noun in ("영", "령"):
            last = self._last_regulation
            source = last if (last.act or "").endswith("령") else _annexed(self._last_law, "시행령")
        elif _LAW_ENDING.search(noun):
            source = self._last_law
        elif self._last is PRIVATE:
            return Name(pointer.start(), PRIVATE)
        else:
            named = (
                last
                for last in (self._last, self._last_regulation)
                if (last.act or last.key or "").endswith(noun)
            )
            source = next(named, UNRESOLVED)
        if same in ("구", "현행", "신", "개정"):
            source = replace(self._aliases.get(noun, source), former=same == "구", former_date=None)
        return Name(pointer.start(), replace(source, inferred=source.act is not None))

    def _known(self, end: int, floor: int) -> Name | None:
        """Return the longest known name that ends at `end` and starts a word: 군형법 is never 형법."""
        text = self._text
        if not (_LAW_ENDING.search(text, max(end - 2, 0), end) or self._aliases):
            return None
        found, key = None, ""
        for start in range(end - 1, max(floor, end - LONGEST_NAME) - 1, -1):
            letter = text[start]
            if letter in " ·,.-()":
                continue
            if not letter.isalnum():
                break
            key = letter.lower() + key
            if key in self._aliases:
                source = self._aliases[key]
            elif act := self._index.get(key) or SHORT_NAMES.get(key):
                source = Source("statute" if _LAW_ENDING.search(act) else "regulation", act)
            else:
                continue
            if (
                start == floor
                or not text[start - 1].isalpha()
                or (len(key) > 1 and self._page.behind(_GLUED, start, 3))
            ):
                found = Name(start, source)
        return found

    def _unknown(self, name: str) -> Source | None:
        if _LAW_ENDING.search(name):
            return Source("statute", name)
        if _REGULATION_ENDING.search(name):
            return Source("regulation", name)
        return Source("unresolved", key=name) if _TREATY_ENDING.search(name) else None
