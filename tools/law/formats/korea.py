"""Korean statutes and precedents: the XML of law.go.kr, and the Markdown of legalize-kr."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import yaml
from defusedxml.ElementTree import parse

from ..jurisdictions import fold
from ..records import Act, Decision, Edition, Life
from .origin import Found, Origin, day_of, markup_text, required_day

_HEADING = re.compile(r"^#{1,6} +제(\d+)조(의\d+)? *(?:\((.*)\))?", re.M)
_DELETED = re.compile(r"\s*(?:제\d+조(?:의\d+)?\s*)?삭제\s*(?:<|$)")

# Number, title, text, and the article's own day of effect.
Article = tuple[str, str | None, str, date | None]


def case_numbers(field: str) -> list[str]:
    """Spell out joined cases: "2000므1257(본소), 1264(반소)" is 2000므1257 and 2000므1264."""
    numbers: list[str] = []
    prefix = ""
    for own, serial in re.findall(r"(\d+[가-힣]+)?(\d+)", re.sub(r"\([^)]*\)|\s", "", field)):
        if prefix := own or prefix:
            numbers.append(prefix + serial)
    return numbers


def read_xml(path: Path, origin: Origin) -> Iterator[Found]:
    root: Any = parse(path).getroot()
    if root.tag == "PrecService":
        fields = {child.tag: markup_text(child.text or "") for child in root}
        yield _precedent(fields.get("판례정보일련번호") or fields["판례일련번호"], fields)
    elif root.tag == "법령":
        facts = {child.tag: (child.text or "").strip() for child in root.iterfind("기본정보/*")}
        units = [unit for unit in root.iterfind("조문/조문단위") if unit.findtext("조문여부") == "조문"]
        yield _edition(facts["법령명_한글"], facts, [_article(unit) for unit in units], "law.go.kr", origin)


def _article(unit: Element) -> Article:
    branch = int(unit.findtext("조문가지번호") or 0)
    text = "\n".join((node.text or "").strip() for node in unit.iter() if node.tag.endswith("내용"))
    article = str(int(unit.findtext("조문번호") or "")) + (f"의{branch}" if branch else "")
    return article, unit.findtext("조문제목") or None, text, day_of(unit.findtext("조문시행일자"))


def read_markdown(path: Path, origin: Origin) -> Iterator[Found]:
    parts = re.fullmatch(r"(?s)--- *\n(.*?)\n--- *\n(.*)", path.read_text(encoding="utf-8-sig"))
    if parts is None:
        return
    try:
        facts: dict[str, str] = yaml.load(parts[1], Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"the front matter is not YAML: {error}") from error
    if "판례일련번호" in facts:
        pieces = re.split(r"^## +(\S+)\s*$", parts[2], flags=re.M)
        sections = {name: text.strip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}
        yield _precedent(facts["판례일련번호"], facts | sections)
    elif "제목" in facts:
        # The addenda number their own articles from 1 again.
        body = re.split(r"^#+ +부칙", parts[2], flags=re.M)[0]
        articles: list[Article] = []
        for block in re.split(r"^(?=#)", body, flags=re.M):
            if head := _HEADING.match(block):
                text = block[head.end() :].replace("**", "").strip()
                articles.append((head[1] + (head[2] or ""), head[3], text, None))
        yield _edition(facts["제목"], facts, articles, "legalize-kr", origin)


def _precedent(serial: str, fields: Mapping[str, str]) -> Decision:
    decided = fields.get("선고일자", "")
    if re.match(r"42\d\d", decided):  # the Dangi era, used until 1961
        decided = f"{int(decided[:4]) - 2333}{decided[4:]}"
    return Decision(
        id=str(serial),
        date=day_of(decided),
        court=fields.get("법원명"),
        name=fields.get("사건명"),
        numbers=case_numbers(fields.get("사건번호", "")),
        summary="\n".join(filter(None, (fields.get("판시사항"), fields.get("판결요지")))) or None,
        text=fields.get("판례내용") or None,
        references=fields.get("참조조문") or None,
    )


def _edition(
    name: str, facts: Mapping[str, str], articles: list[Article], source: str, origin: Origin
) -> Edition:
    day, key, act_id = required_day(facts.get("시행일자"), "시행일자"), fold(name), facts.get("법령ID")
    kind, as_of = facts.get("제개정구분", ""), origin.known_to(day)
    repealed = kind in ("폐지", "타법폐지") or (len(articles) == 1 and "폐지한다" in articles[0][2])
    if not articles and not repealed:
        raise ValueError("no article was found")
    lives: list[Life] = []
    for article, title, text, own_day in [] if repealed else articles:
        life = Life(key, article, as_of, source, act_id=act_id)
        if _DELETED.match(text):
            lives.append(life._replace(ended=day, fate="repealed"))
        else:
            since = max(day, own_day or day)
            start = since if kind == "제정" else None
            lives.append(life._replace(not_before=start, since=since, title=title, text=text))
    known_from = None if kind == "제정" else day
    act = Act(key, name, as_of, source, act_id, complete=True, numbering_from=known_from)
    return Edition(act, day, lives, replaces=repealed or kind == "전부개정")
