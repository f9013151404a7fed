"""Where each jurisdiction publishes its statutes, and how fast it lets them be fetched.

A source keeps an edition under a name that identifies it, so it is fetched once. Lists of editions go in
`today`, a folder that lasts one day.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from defusedxml.ElementTree import fromstring

from ....core.errors import UsageError, VouchError
from ....core.results.cite import Refusal
from ..jurisdictions import fold
from ..store import open_store
from .fetch import Fetcher, NotFoundError

KEY_VARIABLE = "VOUCHGRAPH_LAW_GO_KR_KEY"
_PAGE = 100
_TAX_CODE = "2755-17"


@dataclass(frozen=True)
class Source:
    url: str
    pause: float
    files: Callable[[Fetcher, list[str], Path, Path], Iterator[Path | Refusal]]
    agent: str = "vouchgraph"
    daily_bytes: int | None = None


def _rada(fetcher: Fetcher, acts: list[str], folder: Path, today: Path) -> Iterator[Path | Refusal]:
    if not acts:
        with open_store("ua") as store:
            acts = sorted({act.act_id for act in store.acts.values() if act.act_id} | {_TAX_CODE})
    for act in acts:
        if not re.fullmatch(r"\w[\w-]*(?:/[\w-]+)*", act):
            raise UsageError(f"--act {act!r} is not a Rada id, such as 435-15")
        address, name = quote(act.lower()), act.replace("/", "_")
        try:
            card = fetcher.download(f"/laws/card/{address}.json", today / f"card-{name}.json")
            # A card lists editions that are still to take effect, too.
            editions = [int(edition["datred"]) for edition in json.loads(card.read_bytes())["eds"]]
            current = max((day for day in editions if day <= int(f"{date.today():%Y%m%d}")), default=None)
            if current is None:
                raise NotFoundError("no edition is in force yet")
            yield fetcher.download(
                f"/laws/show/{address}/ed{current}.txt", folder / f"{name}-ed{current}.txt"
            )
            yield card
        except NotFoundError as error:
            yield Refusal(where=act, reason=str(error))


def _law_go_kr(fetcher: Fetcher, acts: list[str], folder: Path, today: Path) -> Iterator[Path | Refusal]:
    if not (key := os.environ.get(KEY_VARIABLE)):
        raise UsageError(f"law.go.kr needs a key (OC), free from open.law.go.kr; set {KEY_VARIABLE}")
    common = {"OC": key, "target": "law", "type": "XML"}
    for act in acts or [""]:
        found = False
        for page in count(1):
            params = common | {"display": str(_PAGE), "page": str(page)} | ({"query": act} if act else {})
            listing = fetcher.download("/DRF/lawSearch.do", today / f"list-{fold(act)}-{page}.xml", params)
            root: Any = fromstring(listing.read_bytes())
            if root.findtext("totalCnt") is None:
                listing.unlink()
                raise VouchError(f"law.go.kr did not accept the request; check {KEY_VARIABLE}")
            for entry in root.iterfind("law"):
                name, kind = entry.findtext("법령명한글", ""), entry.findtext("법령구분명")
                if fold(name) == fold(act) if act else kind in ("헌법", "법률"):
                    serial, found = str(int(entry.findtext("법령일련번호"))), True
                    yield fetcher.download(
                        "/DRF/lawService.do", folder / f"{serial}.xml", common | {"MST": serial}
                    )
            if page * _PAGE >= int(root.findtext("totalCnt")) or root.find("law") is None:
                break
        if not found:
            yield Refusal(where=act, reason="law.go.kr lists no current act of this name")


def _us_code(fetcher: Fetcher, acts: list[str], folder: Path, today: Path) -> Iterator[Path | Refusal]:
    if not all(re.fullmatch(r"[0-9]{1,2}", act) for act in acts):
        raise UsageError("--act takes the number of a title, such as 42")
    page = fetcher.download("/download/download.shtml", today / "download.html").read_text("latin-1")
    links = re.findall(r"(releasepoints/us/pl/\d+/\w+/(xml_usc(\d\d)@[\w-]+\.zip))", page)
    titles = {int(title): (link, name) for link, name, title in links}
    if not titles:
        raise ValueError("the page links to no title")
    for title in [int(act) for act in acts] or sorted(titles):
        try:
            if title not in titles:
                raise NotFoundError("the release has no such title")
            yield fetcher.download(f"/download/{titles[title][0]}", folder / titles[title][1])
        except NotFoundError as error:
            yield Refusal(where=f"title {title}", reason=str(error))


SOURCES = {
    # The Rada allows 60 requests a minute and 200 MB a day, and asks for 5 to 7 seconds between requests.
    "ua": Source("https://data.rada.gov.ua", 6, _rada, agent="OpenData", daily_bytes=180 * 10**6),
    "kr": Source("https://www.law.go.kr", 1, _law_go_kr),
    "us": Source("https://uscode.house.gov", 1, _us_code),
}
