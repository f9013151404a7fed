"""The matrix, diffs, code and marked answers, before they are drawn."""

import difflib
import html
import re

from hypothesis import given
from hypothesis import strategies as st

from support.pages import diff, result_of
from vouchgraph.apps.ui.code import coloured
from vouchgraph.apps.ui.diffs import MOST_IN_ALL, read_diff
from vouchgraph.apps.ui.marking import pieces_of
from vouchgraph.apps.ui.matrix import MOST_INPUTS, UNPATCHED, matrix_of
from vouchgraph.core.results.cite import Citation, Quotation
from vouchgraph.tools.voting.patches import ballot

LINES = st.lists(
    st.sampled_from(["", "x = 1", "x = 2", "-- a", "++ b", "@@ -1 +1 @@", "diff --git a b", "\\ y", "'<b>"])
)


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def matrix(rows, names, clusters):
    outcomes = [{"input": call, "outcomes": dict(zip(names, row, strict=True))} for call, row in rows.items()]
    return matrix_of(result_of(outcomes=outcomes, clusters=[{"members": one} for one in clusters]))


def test_disputed_inputs_lead_and_a_cell_names_the_first_group_with_its_outcome():
    rows = {
        "f(1)": "11119",
        "f(2)": "12222",
        "f(3)": "12234",
        "f(40)": ["1", "1", "1", "raises KeyError", "1"],
    }

    found = matrix(rows, [ballot.UNPATCHED, "c1", "c2", "c3", "c4"], [["c2", "c1"], ["c3"]])

    assert [group.members for group in found.groups] == [[UNPATCHED], ["c2", "c1"], ["c3"], ["c4"]]
    assert [
        (one.label, one.topic, "".join(a.mark for a in one.by_name.values())) for one in found.columns
    ] == [
        ("3", "disputed", "=AAB×"),
        ("40", "disputed", "===B="),
        ("2", "changed", "=AAAA"),
        ("1", "same", "====×"),
    ]
    assert [answer.fails for answer in found.columns[1].answers] == [False, True]


def test_a_huge_matrix_keeps_its_disputed_inputs_and_says_what_it_leaves_out():
    names = [f"c{n}" for n in range(100)]
    rows = {f"f({n})": ["0"] * 100 for n in range(300)} | {"f(the last and longest)": names}

    found = matrix(rows, names, [[name] for name in names])

    assert (len(found.columns), found.inputs, found.columns[0].label) == (
        MOST_INPUTS,
        301,
        "the last and longest",
    )
    assert len({group.letter for group in found.groups}) + found.hidden_rows == 100


@given(LINES, LINES)
def test_both_sides_of_a_diff_have_their_files_lines_under_their_numbers(old, new):
    lines = difflib.unified_diff(old, new, "a/f.py", "b/f.py", lineterm="", n=1000)
    (file,) = read_diff("diff --git a/f.py b/f.py\n" + "".join(f"{line}\n" for line in lines))

    rows = [row for hunk in file.hunks for row in hunk.side_by_side()]

    for side, whole in enumerate((old, new)):
        shown = [(row[side].number, text_of(row[side].html)) for row in rows if row[side]]
        assert shown == (list(enumerate(whole, 1)) if old != new else [])
    assert file.added - file.removed == len(new) - len(old)


def test_changed_words_are_marked_and_odd_files_are_listed():
    binary = "diff --git a/logo b/x.png b/logo b/x.png\nnew file mode 100644\nGIT binary patch\nliteral 1\n"

    first, second, third = read_diff(
        diff("total = low", "total = high") + binary + diff("a", "b", "z"), among=MOST_IN_ALL // 2
    )

    assert [str(line.html) for line in first.hunks[0].one_column()] == [
        "total = <mark>low</mark>",
        "total = <mark>high</mark>",
    ]
    assert (second.path, second.notes) == ("logo b/x.png", ["new file", "binary"])
    assert (third.hunks, third.added, third.left_out) == ([], 1, 2)


@given(
    st.text("ab1 '\"#<>&\\\n\tя"),
    st.integers(0, 9),
    st.integers(0, 9),
    st.sampled_from(["python", "typescript", None]),
)
def test_colouring_changes_no_text(text, start, end, language):
    assert text_of(coloured(text, language, (start, end))) == text


def test_characters_that_hide_code_are_spelled_out():
    assert text_of(coloured("ok = 1 # \u202e\x0c\rbad()")) == r"ok = 1 # \u202e\x0c\rbad()"


def test_a_bad_citation_is_not_hidden_by_a_good_one_in_the_same_place():
    def cited(status):
        return Citation(text="", start=5, end=11, status=status, reason="")

    quoted = Quotation(text="", start=0, end=15, status="grounded", reason="")

    pieces = pieces_of("'see §§ 1-2 ok'.", [cited("grounded"), cited("nonexistent")], [quoted])

    assert pieces == [
        ("'see ", None, quoted, []),
        ("§§ 1-2", 2, quoted, [1, 2]),
        (" ok'", None, quoted, []),
        (".", None, None, []),
    ]
