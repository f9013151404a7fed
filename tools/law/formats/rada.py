"""The Verkhovna Rada's cards, and its editions of an act: text, a page (served as `.xml`) or Markdown."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from ..jurisdictions import fold, number, order
from ..records import Act, Card, Edition, Life
from .numbering import REWORDED, numbering_from
from .origin import Found, Origin, day_of, markup_text, required_day

_NUMBER = r"\d+(?: ?- ?\d+)*"
_ARTICLE = re.compile(rf"^[ \t]*(?:Стаття +({_NUMBER}) ?\.|\{{ ?Статтю +({_NUMBER}) +(?=виключено))", re.M)
_REMOVED = re.compile(r"\s*(?:\{ ?Статт[юя][^{}]{0,20}?)?\(?(?:виключен[оа]|втратила чинність)", re.I)
_DATED = r"від\s+(\d\d\.\d\d\.\d{4})"
_INSERTED = re.compile(rf"доповнено\s+статтею\s+({_NUMBER})\s[^{{}}]*?{_DATED}")
_IN_FORCE_EVENT = 1


def read_page(path: Path, origin: Origin) -> Iterator[Found]:
    data = path.read_bytes()
    if b'name="Nreg"' not in data[:5000]:
        return
    page = data.decode("utf-8-sig")
    if "</html>" not in page[-2000:].lower():
        raise ValueError("the page is cut short")
    title = re.search(r"(?s)<h1>(.*?)</h1>", page)
    if title is None:
        raise ValueError("the act's title is missing")
    body = re.sub(r"<sup>\s*-?\s*(\d+)\s*</sup>", r"-\1", page)
    yield _described(markup_text(title[1]), markup_text(body), origin)


def read_markdown(path: Path, origin: Origin) -> Iterator[Found]:
    text = path.read_text(encoding="utf-8-sig")
    if "Ідентифікатор:" in text[:3000] and (title := re.search(r"^# (.+)", text, re.M)):
        text = re.sub(r"\[\]\{#\w+\}|\]\(/?[^)\s]*\)|[\[\\]", "", text)
        yield _described(title[1].strip(), text, origin)


def read_text(path: Path, origin: Origin) -> Iterator[Found]:
    text = path.read_text(encoding="utf-8-sig")
    lines = [line.strip() for line in text[:3000].splitlines() if line.strip()]
    if len(lines) < 2 or not re.search(r"^ЗАКОН УКРАЇНИ$|КОДЕКС|КОНСТИТУЦІЯ", lines[0].upper()):
        return
    name = (
        lines[1] if lines[0].upper() == "ЗАКОН УКРАЇНИ" else lines[0].capitalize().replace("україн", "Україн")
    )
    # The text does not say which edition it is. It is no older than the last law that amended it.
    named = re.search(r"ed(\d{8})", path.name)
    amended = [required_day(day, "a date") for day in re.findall(_DATED, text.partition("Стаття ")[0])]
    day = day_of(named[1]) if named else origin.as_of or max(amended, default=None)
    if day is None:
        raise ValueError("the edition's date is unknown; give --as-of, or put edYYYYMMDD in the file's name")
    yield _edition(name, None, day, text, origin)


def read_json(path: Path, origin: Origin) -> Iterator[Found]:
    """An act's card, or the provisions of an act as the Ukrainian-law-mcp project publishes them."""
    data: Any = json.loads(path.read_bytes())
    if "nreg" in data and "nazva" in data:
        events = [event["poddat"] for event in data.get("hist") or () if event["podid"] == _IN_FORCE_EVENT]
        begins = day_of(min(events, default=data.get("orgdat")))
        edition = required_day(data.get("datred") or data.get("orgdat"), "datred")
        name = str(data["nazva"])
        yield Card(Act(fold(name), name, edition, "Verkhovna Rada", str(data["nreg"]), begins=begins))
    elif "provisions" in data and "title" in data:
        day = origin.as_of or origin.held_as_of or date.today()
        text = "\n".join(f"{row['title']}\n{row['content']}" for row in data["provisions"])
        edition = _edition(str(data["title"]), data.get("short_name"), day, text, origin)
        # These files drop articles, and call repealed acts current. They add texts, and prove no repeal.
        lives = [life._replace(source=path.name) for life in edition.lives]
        yield Edition(edition.act._replace(complete=False, source=path.name), day, lives)


def _described(name: str, text: str, origin: Origin) -> Edition:
    """Read a text that starts with the Rada's own heading: state, identifier and edition date."""
    head = text[:3000].replace("\xa0", " ")
    act_id, dated = re.search(r"Ідентифікатор: (\S+)", head), re.search(rf"Текст документа {_DATED}", head)
    day = required_day(dated and dated[1], "the edition's date")
    edition = _edition(name, act_id and act_id[1], day, text, origin)
    if re.search(r"Стан: Втратив чинність", head):
        lives = [life._replace(since=None, ended=day, fate="repealed") for life in edition.lives]
        return Edition(edition.act, day, lives, replaces=True)
    if re.search(r"Стан: (?:Набирає|Не набрав) чинності", head):
        raise ValueError("the act is not in force, and the page does not say when it will be")
    return edition


def _edition(name: str, act_id: str | None, day: date, text: str, origin: Origin) -> Edition:
    key, as_of, source = fold(name), origin.known_to(day), "Verkhovna Rada"
    text = text.replace("\xa0", " ")
    heads = list(_ARTICLE.finditer(text))
    if not heads:
        raise ValueError("no article was found")
    numbers = restore_hyphens([(head[1] or head[2]).replace(" ", "") for head in heads])
    lives: list[Life] = []
    for head, article, following in zip(heads, numbers, [*heads[1:], None], strict=True):
        if article is None:
            continue
        body = text[head.end() : following.start() if following else None].strip()
        life = Life(key, article, as_of, source, act_id=act_id)
        if _REMOVED.match(body):
            lives.append(life._replace(ended=day, fate="repealed"))
            continue
        digits = re.sub(r"\D", "", article)
        inserted = [day_of(on) for n, on in _INSERTED.findall(body) if re.sub(r"\D", "", n) == digits]
        first, _, rest = body.partition("\n")
        titled = bool(rest) and not first.rstrip().endswith((".", ":", ";"))
        reworded = REWORDED.get(key) if article.isdigit() else None
        life = life._replace(
            not_before=inserted[0] if inserted else None,
            since=min(reworded or day, day),
            title=first.strip() if titled else None,
            text=re.sub(r"\n\s*", "\n", re.sub(r"\{[^{}]*\}", "", rest if titled else body)).strip(),
        )
        lives.append(life)
    act = Act(key, name, as_of, source, act_id, (), True, numbering_from(key), listed_from=day)
    return Edition(act, day, lives)


def restore_hyphens(numbers: list[str]) -> list[str | None]:
    """Undo the flattening of superscripts: after article 9 comes 91, which is 9-1, and then 10.

    A number that goes backwards is quoted from another act, as in final provisions, and becomes `None`.
    """
    restored: list[str | None] = []
    last = "0"
    for text in numbers:
        readings = [text]
        if text.isdigit():
            base, flat = str(number(last)), last.replace("-", "")
            readings += [f"{text[:cut]}-{text[cut:]}" for cut in range(1, len(text)) if text[cut] != "0"]
            if last.count("-") and text.startswith(flat) and text != flat and len(last) - len(base) > 2:
                readings.append(f"{last}-{text[len(flat) :]}")
            parent = last.rpartition("-")[0]
            if "-" in parent and text.startswith(parent.replace("-", "")):
                readings.append(f"{parent}-{text[len(parent) - 1 :]}")
        later = [reading for reading in readings if order(reading) > order(last)]
        # A reading with a hyphen must follow closely; a plain number may come after a gap of any width.
        near = [
            r
            for r in later
            if r == text
            or (number(r) <= number(last) + (len(text) > len(last) and last != "0") and not _leaps(last, r))
        ]
        best = min(near, key=order, default=None)
        restored.append(best)
        last = best or last
    return restored


def _leaps(last: str, reading: str) -> bool:
    """In an excerpt, 120 after article 1 is no 1-20."""
    return "-" not in last and bool(re.fullmatch(r"\d-\d\d", reading))
