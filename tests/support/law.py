"""Small made-up statute books and decisions."""

import json
from datetime import date

from vouchgraph.tools.law.check import Checker
from vouchgraph.tools.law.extract import Mention
from vouchgraph.tools.law.importer import import_paths
from vouchgraph.tools.law.store import open_store

ACT = "시험법"
ARTICLES = {
    "1": ("임대차 보증금", "임대인은 임대차가 끝나면 임차인에게 보증금을 반환하여야 한다."),
    "2": ("선박의 충돌", "선박이 항해 중 충돌하면 선장은 인명을 구조하여야 한다."),
    "3": ("해고의 예고", "사용자는 근로자를 해고하려면 미리 예고하여야 한다."),
}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def import_rows(folder, law, rows, **options):
    return import_paths(law, [write_rows(folder / "rows.jsonl", rows)], **options)


def import_file(folder, law, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    return import_paths(law, [folder / name], **options)


def provisions():
    return [
        {"act": ACT, "article": article, "title": title, "text": text, "valid_from": "2000-01-01"}
        for article, (title, text) in ARTICLES.items()
    ]


def decision(number, article="1", **fields):
    row = {"id": str(number), "date": "2010-05-06", "court": "대법원", "case_no": f"2009다{number}"}
    return row | {"issues": ARTICLES[article][1], "text": f"{ACT} 제{article}조에 따른다."} | fields


def look_up(law, act, article, day=None, **fields):
    """Check one provision, with no extractor in the way."""
    with open_store(law) as store:
        mention = Mention("", 0, 0, "statute", act, article, **fields)
        return Checker(store).check("", [mention], day and date.fromisoformat(day), None).citations[0]


def status(law, act, article, day=None, **fields):
    return look_up(law, act, article, day, **fields).status


def holdings(law):
    with open_store(law) as store:
        return store.holdings()
