import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.projects import git, write
from vouchgraph.agents.answers import read_edits
from vouchgraph.tools.repo.edits import Edit, apply_edits
from vouchgraph.tools.repo.patches import changed_lines, make_patch, read_patch
from vouchgraph.tools.repo.paths import EditError
from vouchgraph.tools.repo.snapshot import Snapshot, take_snapshot


def edited(root, files, *edits):
    snapshot = take_snapshot(write(root, files))
    return snapshot, apply_edits(snapshot, {}, [Edit(*edit) for edit in edits])


@pytest.mark.parametrize(
    ("text", "old", "lines"),
    [("x = 1\ny = 2\nx = 1\n", "x = 1\n", "1, 3"), ("x = 1\nx = 1\nx = 1\n", "x = 1\nx = 1\n", "1, 2")],
)
def test_two_matches_are_no_edit(text, old, lines, tmp_path):
    with pytest.raises(EditError, match=f"occurs 2 times, at lines {lines};"):
        edited(tmp_path, {"a.py": text}, ("a.py", old, "z = 0\n"))


def test_part_of_a_name_or_number_is_no_match(tmp_path):
    with pytest.raises(EditError, match="not in the file"):
        edited(tmp_path, {"a.py": "max = 1\nx = 10\n"}, ("a.py", "x = 1", "x = 2"))


def test_one_bad_edit_of_three_applies_none_and_shows_the_nearest_lines(tmp_path):
    snapshot, earlier = take_snapshot(write(tmp_path, {"a.py": "a = 1\ntotal = 2\nc = 3\n"})), {}
    edits = [
        Edit("a.py", "a = 1", "a = 0"),
        Edit("a.py", "totl = 2", "b = 0"),
        Edit("a.py", "c = 3", "c = 0"),
    ]

    with pytest.raises(EditError, match=r"(?s)Edit 2, a\.py.*2\ttotal = 2.*No edit was applied"):
        apply_edits(snapshot, earlier, edits)
    assert earlier == {}


def test_rules_and_fences_in_the_file_do_not_end_an_edit(tmp_path):
    text = "Title\n=======\n```python\nold\n```\n>>>>>>> x\n"
    answer = f'```\n<edit path="a.md">\n<old>\n{text}</old>\n<new>\n{text.replace("old", "new")}</new>\n</edit>\n```'

    changes = apply_edits(take_snapshot(write(tmp_path, {"a.md": text})), {}, read_edits(answer))

    assert changes == {"a.md": text.replace("old", "new").encode()}


@pytest.mark.parametrize(
    "tail", ['<edit path="b.py">\n<old>\nb\n</old>\n<new>\nc', "<old>b</old><new>c</new></edit>"]
)
def test_a_malformed_edit_spoils_the_answer(tail):
    with pytest.raises(EditError):
        read_edits('<edit path="a.py">\n<old>\na\n</old>\n<new>\nb\n</new>\n</edit>\n' + tail)


@pytest.mark.parametrize(
    "data",
    [
        b"if a:\n\tx = 1\n\ty = 2\n",
        b"if a:\r\n    x = 1\r\n    y = 2\r\nz = 3\r\n",
        b"a = 0\nif a:\r\n    x = 1\r\n    y = 2\nz = 3\n",
        b"\xef\xbb\xbfif a:\n    x = 1\n    y = 2\n",
        b"# coding: latin-1\nif a == '\xe9':\n    x = 1\n    y = 2\n",
        b"if a:\n    x = 1\n    y = 2",
        b"if a:\n    x = 1\n    y = 2\n\x0c\n# \xe2\x80\xa8\n",
    ],
    ids=["tabs", "crlf", "mixed", "bom", "latin-1", "no final newline", "odd breaks"],
)
@pytest.mark.parametrize("name", ["a.py", "my file.py", "q\"uo'te.py", "폴더/한글.py", "-[x]*.py"])
def test_every_other_byte_stays_and_git_applies_the_diff(data, name, tmp_path):
    snapshot, changes = edited(tmp_path, {name: data}, (name, "x = 1\ny = 2\n", "x = 1\ny = 5\n"))
    expected = data.replace(b"y = 2", b"y = 5")
    assert changes == {name: expected}

    patch = make_patch(snapshot, changes).encode()
    git(tmp_path, "init", "-q")
    git(tmp_path, "apply", stdin=patch)

    assert (tmp_path / name).read_bytes() == expected
    assert read_patch(snapshot, patch) == changes


@pytest.mark.parametrize(
    "path",
    [
        "../out.py",
        "a/../../out.py",
        "/etc/hosts",
        "away.py",
        "door/new.py",
        ".git/config",
        "x/.GIT/hooks/a",
        ".env",
        "a.py/b",
        "",
    ],
)
def test_paths_outside_the_project_are_refused(path, tmp_path):
    root = write(tmp_path / "project", {"a.py": "x = 1\n"})
    (root / "away.py").symlink_to(write(tmp_path, {"out.py": "secret\n"}) / "out.py")
    (root / "door").symlink_to(tmp_path)

    with pytest.raises(EditError):
        edited(root, {}, (path, "", "x = 2\n"))


def test_an_edit_that_breaks_the_syntax_is_refused(tmp_path):
    with pytest.raises(EditError, match="no longer be valid Python"):
        edited(tmp_path, {"a.py": "x = 1\n"}, ("a.py", "x = 1", "x = ("))


@pytest.mark.parametrize(
    "saved",
    [lambda d: d.replace(b"\n", b"\r\n"), lambda d: b"\xef\xbb\xbf" + d, bytes.rstrip],
    ids=["crlf", "bom", "stripped"],
)
def test_a_patch_as_editors_save_it(saved, tmp_path):
    snapshot, changes = edited(tmp_path, {"a.py": "x = 1\ny = 2\n"}, ("a.py", "x = 1", "x = 3"))

    assert read_patch(snapshot, saved(make_patch(snapshot, changes).encode())) == changes


def test_a_patch_can_rename_but_not_link(tmp_path):
    snapshot = take_snapshot(write(tmp_path, {"a.py": "x\n"}))
    rename = b"diff --git a/a.py b/b.py\nsimilarity index 100%\nrename from a.py\nrename to b.py\n"
    link = b"diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+/etc/hosts\n\\ No newline at end of file\n"

    assert read_patch(snapshot, rename) == {"a.py": None, "b.py": b"x\n"}
    with pytest.raises(EditError, match="link"):
        read_patch(snapshot, link)


def test_changed_lines(tmp_path):
    snapshot = take_snapshot(write(tmp_path, {"a": "1\n2\n3\n4\n5\n6\n"}))

    assert changed_lines(snapshot, {"a": b"1\ntwo\n3\n4\n6\n"}) == {"a": [2, 4, 5]}


contents = st.none() | st.lists(
    st.sampled_from([b"a", b"\n", b"\r\n", b"\r", b"\xe9", b"\0", b"++ b/x", b"-- "])
).map(b"".join)


@given(new=contents)
def test_any_new_file_survives_the_diff(new):
    empty = Snapshot("empty", {})
    changes = {"f": new, "g": b"g\n"}

    assert read_patch(empty, make_patch(empty, changes).encode()) == {
        k: v for k, v in changes.items() if v is not None
    }


def test_a_text_that_is_everywhere_is_not_counted_to_the_end(tmp_path):
    with pytest.raises(EditError, match="occurs more than 20 times, at lines 1, 2, 3,"):
        edited(tmp_path, {"a.txt": "x\n" * 1000}, ("a.txt", "x\n" * 500, ""))


@given(
    st.lists(st.sampled_from(["\n", "\r\n"]), min_size=6, max_size=6),
    st.integers(0, 4),
    st.sampled_from(["", "\t"]),
)
def test_an_edit_lands_whatever_the_line_ends_before_it(ends, at, quoted_indent):
    text = "".join(f"  line {number}{end}" for number, end in enumerate(ends)).encode()
    old = f"{quoted_indent}line {at}\n{quoted_indent}line {at + 1}\n"
    edit = Edit("a.txt", old, old.replace(str(at + 1), "new"))
    changed = apply_edits(Snapshot("empty", {}), {"a.txt": text}, [edit])
    assert changed == {"a.txt": text.replace(b"%d" % (at + 1), b"new")}
