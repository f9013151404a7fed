"""What holds for every text: true offsets, no overlaps, and work in proportion to the length."""

import importlib
import pkgutil
import re
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vouchgraph.core.errors import UsageError
from vouchgraph.tools.law import extract as package
from vouchgraph.tools.law.extract import extract

COMMON = [*" \n,.-–()[]\"'*_²§", " ", " ", "1", "12", "263", "0", "2016. 1. 6. ", "\u200b", "\u0306", "-\n"]
PIECES = {
    "ua": (
        "ст. |ст.ст. 5|статті 7|ч. 2 |ЦК| КК України|Закону |цього Кодексу|«Про |»|№ 5-V"
        "|(далі - |в редакції | та "
        "|від 31.02.2020|справа № 1/2/20|Цивільного кодексу|глава 2 | по |5 стаття|постанова КМУ "
    ),
    "kr": (
        "제3조|제|조|의2|민법|법 |같은 법 |구 |시행령|부칙|「|」|이하 |라 한다)|내지 |제1항"
        "|에 관한 법률|정관|현행 |가나"
        "|개정되기 전의 것)|2019다1|고시 제1호|제1편|\u1100\u1161"
    ),
    "us": (
        "42 U.S.C. |U.S.C.|§ 5|§§ 10|section 3| of title 5| of the |Act|Id. |A v. B|In re C|1 F.3d 2"
        "|C.F.R. 1|(a)"
        "| and | to |Code |IRC 1| note|Title 5|App. |Rule 1|No. 12-34"
    ),
}
LAWS = pytest.mark.parametrize("law", PIECES)


def texts(law, size):
    return st.lists(st.sampled_from(PIECES[law].split("|") * 2 + COMMON), min_size=1, max_size=size).map(
        "".join
    )


def steps(text, law):
    """Count the calls made, into Python and into C."""
    count = 0

    def tick(*_):
        nonlocal count
        count += 1

    sys.setprofile(tick)
    try:
        extract(text, law, ["민법"])
    finally:
        sys.setprofile(None)
    return count


@LAWS
@settings(max_examples=300, deadline=None, derandomize=True)
@given(data=st.data())
def test_mentions_lie_where_they_say_and_do_not_overlap(law, data):
    text = data.draw(texts(law, 30))
    mentions = extract(text, law, ["민법"])
    for mention in mentions:
        assert mention.text
        assert text[mention.start : mention.end] == mention.text
        assert mention.kind != "statute" or (mention.act and mention.article)
    for first, second in pairwise(mentions):
        assert first.end <= second.start or (first.start, first.end) == (second.start, second.end)


@LAWS
@settings(max_examples=15, deadline=None, derandomize=True)
@given(data=st.data())
def test_steps_grow_no_faster_than_the_text(law, data):
    unit = data.draw(texts(law, 5))
    text = unit * (1000 // len(unit) + 1)
    extract(text, law)
    assert steps(text * 3, law) <= 4 * steps(text, law)


def patterns_in(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from patterns_in(each)


def test_no_pattern_can_read_on_without_end():
    """The engine's own steps cannot be counted, but a bounded width bounds each attempt."""
    names = [module.name for module in pkgutil.walk_packages(package.__path__, package.__name__ + ".")]
    patterns = {each for name in names for each in patterns_in(dict(vars(importlib.import_module(name))))}
    unbounded = [each.pattern for each in patterns if re._parser.parse(each.pattern).getwidth()[1] > 5000]
    assert len(patterns) > 50
    # A run of spaces is taken whole and at once, so it is never read twice.
    assert unbounded == ["(  ++)"]


def test_an_unknown_jurisdiction_is_named():
    with pytest.raises(UsageError, match="'fr'; choose from ua, kr, us"):
        extract("", "fr")
