import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.projects import commit, write
from support.shop import SHOP
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.retrieval.locate import locate

PYTHON_TRACE = """It crashes
Traceback (most recent call last):
  File "C:\\env\\site-packages\\other\\cart.py", line 9, in main
  File "C:\\app\\shop\\stock.py", line 70, in reserve
KeyError: 7"""


@pytest.fixture(params=[write, commit], ids=["folder", "git"])
def shop(request, tmp_path):
    return request.param(tmp_path, SHOP)


@pytest.mark.parametrize(
    ("issue", "path", "symbol", "reason"),
    [
        ("Cart.total is off by one", "shop/cart.py", "Cart.total", "defines"),
        (PYTHON_TRACE, "shop/stock.py", "reserve", "traceback passes through it, in reserve"),
        (
            "I get: the recipient of this message could not be reached at all",
            "shop/mail.py",
            "send_receipt",
            "has text",
        ),
        ("Something is wrong in shop/money.py", "shop/money.py", None, "names shop/money.py"),
        ("The Dockerfile uses an old alpine image", "Dockerfile", None, "names Dockerfile"),
        ("README.md has a dead link to the mailing list", "README.md", None, "names README.md"),
        ("`to_cents`가 반올림하지 않습니다", "shop/money.py", "to_cents", "defines to_cents"),
    ],
)
def test_the_first_file_comes_with_its_symbol_and_reason(shop, issue, path, symbol, reason):
    first = locate(issue, shop).files[0]
    assert first.path == path
    assert symbol is None or first.symbols[0] == symbol
    assert any(reason in one for one in first.reasons)


@pytest.mark.parametrize(
    ("comment", "issue"),
    [
        ("Обчислює знижку для покупця", "Неправильна знижка покупцям"),
        ("计算折扣金额", "折扣算错了"),
        ("할인 금액을 계산한다", "할인이 틀립니다"),
        ("Calcule la réduction", "La reduction est fausse"),
    ],
)
def test_other_scripts(tmp_path, comment, issue):
    write(tmp_path, SHOP | {"shop/zz.py": f"def f():\n    # {comment}\n    return 1\n"})
    assert locate(issue, tmp_path).files[0].path == "shop/zz.py"


def test_a_javascript_stack_is_read_from_the_top(tmp_path):
    files = {
        f"src/{name}.ts": f"export function {name}() {{\n  return 1\n}}\n" for name in ("inner", "outer", "z")
    }
    issue = "TypeError\n    at inner (/app/src/inner.ts:2:3)\n    at outer (/app/src/outer.ts:2:3)"
    found = locate(issue, write(tmp_path, files), k=2).files
    assert [(one.path, one.symbols) for one in found] == [
        ("src/inner.ts", ["inner"]),
        ("src/outer.ts", ["outer"]),
    ]


def test_the_list_stops_with_the_evidence_unless_k_is_given(shop):
    assert [one.path for one in locate("send_receipt in shop/mail.py fails", shop).files] == ["shop/mail.py"]
    assert locate("xylophone", shop).files == []
    assert len(locate("xylophone", shop, k=3).files) == 3
    assert len(locate("xylophone", shop, k=500).files) == len(SHOP)


@pytest.mark.parametrize("method", ["default", "bm25", "history", "patchrecall"])
@pytest.mark.parametrize("files", [{}, {"empty.py": ""}])
def test_nothing_to_search(tmp_path, files, method):
    assert locate("anything", write(tmp_path, files), method=method).files == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "-k"),
        ({"alpha": float("nan")}, "--alpha"),
        ({"method": "magic"}, "--method"),
        ({"rev": "nope"}, "--rev nope"),
        ({"rev": "--all"}, "--rev --all"),
    ],
)
def test_bad_options_are_named(shop, options, message):
    with pytest.raises(UsageError, match=message):
        locate("cart", shop, **options)


PIECES = [
    "cart",
    "Cart.total",
    'File "shop/cart.py", line 0',
    "..",
    "/",
    ".py",
    ":1",
    "```",
    "<!--",
    "-->",
    "\n",
    " ",
]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join).filter(str.strip))
def test_any_issue_gets_distinct_files_in_falling_order(tmp_path, issue):
    found = locate(issue, write(tmp_path, SHOP), k=5).files
    assert len({one.path for one in found}) == 5
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    assert all(one.reasons and 0 <= one.score <= 1 for one in found)
