import gzip
import json

import pytest

from vouchgraph.core.errors import UsageError
from vouchgraph.evals.cite.extraction import (
    Agreement,
    Coverage,
    against_korean_fields,
    against_uslm,
    in_opinions,
)


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))


def in_each_half(row):
    return [{**row, "id": 1}, {**row, "id": 4}]


def test_links_judge_only_the_text_that_they_cover(tmp_path):
    text = "section 1 of this title, section 2 of title 5, and sections 3 and 4 of title 9"
    refs = [
        {"href": "/us/usc/t7/s1/a", "span_text": "section 1 of this title"},
        {"href": "/us/usc/t6/s2", "span_text": "section 2 of title 5"},
    ]
    write(
        tmp_path / "us/uslm_refs.jsonl.gz", in_each_half({"in_act": "7 U.S.C.", "text": text, "refs": refs})
    )
    result = against_uslm(tmp_path)
    assert result == Agreement(texts=1, agreed=1, missed=1, wrong=1, unlisted=2)
    assert (result.precision, result.recall, result.strict_precision) == (0.5, 0.5, 0.25)


def test_korean_gold_does_not_look_inside_brackets(tmp_path):
    gold = [{"act": "헌법", "article": "1"}, {"act": "상법시행령", "article": "3"}]
    row = {"gold_raw": "헌법 제1조(현행 제2조 참조), 상법시행령 제3조, 제4조", "gold": gold}
    write(tmp_path / "kr/acts.jsonl.gz", [{"names": [{"name": "상법"}]}])
    write(tmp_path / "kr/gold_index.jsonl.gz", in_each_half(row))
    assert against_korean_fields(tmp_path) == Agreement(texts=1, agreed=2, missed=0, wrong=1, unlisted=1)


def test_an_occurrence_is_found_only_with_a_section(tmp_path):
    text = "42 U.S.C. § 1983, 18 U.S.C. ch. 44, and 1991 U.S.C.C.A.N. 549"
    write(tmp_path / "us/decisions.jsonl.gz", in_each_half({"text": text}))
    assert in_opinions(tmp_path) == Coverage(opinions=1, occurrences=2, found=1, reported=2)


def test_missing_data_is_named(tmp_path):
    with pytest.raises(UsageError, match="uslm_refs"):
        against_uslm(tmp_path)
