import json

import pytest

from support.projects import commit, git, write
from support.shop import SHOP
from vouchgraph.core.errors import UsageError
from vouchgraph.tools.retrieval.fixes import forget_fix, load_fixes, remember_fix
from vouchgraph.tools.retrieval.locate import locate
from vouchgraph.tools.retrieval.pairs import import_pairs, patched_paths

ISSUE = "Overselling during flash sales"


def found(root, **options):
    return [one.path for one in locate(ISSUE, root, **options).files]


@pytest.fixture
def shop(tmp_path):
    root = commit(tmp_path / "shop", SHOP)
    return commit(root, {"shop/stock.py": SHOP["shop/stock.py"] + "\n"}, "Stop overselling in flash sales")


def test_a_similar_commit_is_the_reason(shop):
    first = locate(ISSUE, shop).files[0]
    assert first.path == "shop/stock.py"
    assert "Stop overselling in flash sales" in first.reasons[0]


@pytest.mark.parametrize("citation", ["#4711", "https://example.com/a/b/pull/4711", "{commit}"])
def test_a_cited_change_points_to_its_files(shop, citation):
    commit(shop, {"shop/money.py": SHOP["shop/money.py"] + "\n"}, "Tidy (#4711)")
    issue = "Broken since " + citation.format(commit=git(shop, "rev-parse", "HEAD")[:12])
    commit(shop, {"shop/mail.py": SHOP["shop/mail.py"] + "\n"}, "Tidy (#4712)")
    first = locate(issue, shop).files[0]
    assert first.path == "shop/money.py"
    assert first.reasons[0].endswith('"Tidy (#4711)", which the issue refers to')


def test_a_revision_sees_nothing_later(shop):
    remember_fix(shop, "later", ISSUE, ["shop/mail.py"])
    assert found(shop, rev="HEAD~") == []
    assert "shop/mail.py" not in found(shop, rev="HEAD")
    assert "shop/mail.py" in found(commit(shop, {"a.py": ""}), rev="HEAD")


def test_renames_are_followed_and_a_reused_name_inherits_nothing(shop):
    for old, new in (("stock", "b"), ("b", "c")):
        git(shop, "mv", f"shop/{old}.py", f"shop/{new}.py")
        commit(shop, {}, "Move")
    commit(shop, {"shop/stock.py": "other = 1\n"})
    assert found(shop) == ["shop/c.py"]


def test_a_staged_rename_is_followed(shop):
    git(shop, "mv", "shop/stock.py", "shop/b.py")
    assert found(shop) == ["shop/b.py"]
    assert found(shop / "shop") == ["b.py"]


def test_an_undated_pair_is_seen_from_its_import_on(shop, tmp_path):
    write(tmp_path, {"pairs": json.dumps({"issue": ISSUE, "files": ["shop/mail.py"]})})
    import_pairs(shop, tmp_path / "pairs")
    assert found(shop, rev="HEAD~") == []
    assert "shop/mail.py" in found(shop, rev="HEAD")


def test_the_log_is_read_whatever_encoding_git_prints(shop):
    git(shop, "config", "i18n.logOutputEncoding", "UTF-16")
    assert found(shop, rev=":/Stop overselling")[0] == "shop/stock.py"


def test_a_broken_log_is_noted_and_the_files_are_still_ranked(shop):
    lost = git(shop, "rev-parse", "HEAD~").strip()
    (shop / ".git/objects" / lost[:2] / lost[2:]).unlink()
    result = locate("to_cents", shop)
    assert result.files[0].path == "shop/money.py"
    assert result.notes[0].startswith("the git log is not used")


def test_a_bulk_commit_does_not_drown_a_small_one(shop):
    commit(shop, {f"shop/m{number}.py": f"x = {number}" for number in range(30)}, ISSUE)
    commit(shop, {f"shop/m{number}.py": f"y = {number}" for number in range(60)}, ISSUE)
    assert found(shop)[0] == "shop/stock.py"


def test_a_merged_pull_request_counts_under_its_title(tmp_path):
    commit(tmp_path, SHOP)
    git(tmp_path, "checkout", "-qb", "side")
    commit(tmp_path, {"shop/money.py": "x = 1"}, "wip")
    git(tmp_path, "checkout", "-q", "-")
    git(tmp_path, "merge", "-q", "--no-ff", "side", "-m", f"Merge pull request #1 from a/b\n\n{ISSUE}")
    assert found(tmp_path)[0] == "shop/money.py"


@pytest.mark.parametrize("rev", [None, "HEAD"])
def test_a_subfolder_has_its_own_paths(shop, rev):
    assert found(shop / "shop", rev=rev)[0] == "stock.py"


def test_a_shallow_clone_gains_history_when_it_is_deepened(shop, tmp_path):
    commit(shop, {"a.py": ""})
    git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), "shallow")
    assert found(tmp_path / "shallow") == []
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert found(tmp_path / "shallow")[0] == "shop/stock.py"


def test_a_repository_without_commits(tmp_path):
    git(write(tmp_path, SHOP), "init", "-q")
    assert locate("to_cents", tmp_path).files[0].path == "shop/money.py"


def test_an_accepted_fix_teaches_its_own_project_until_it_is_forgotten(tmp_path):
    root, other = write(tmp_path / "a", SHOP), write(tmp_path / "b", SHOP)
    remember_fix(root, "s1", "We oversell in a flash sale", ["shop/money.py"])
    assert (found(root)[0], found(other)) == ("shop/money.py", [])
    assert forget_fix(root, "s1")
    assert found(root) == []


@pytest.mark.parametrize("form", [json.dumps, lambda rows: "\n".join(map(json.dumps, rows))])
def test_importing_pairs_twice(tmp_path, form):
    root = commit(tmp_path / "top", SHOP) / "shop"
    patch = "--- a/shop/mail.py\n+++ b/shop/mail.py\n@@ -1 +1 @@\n-a\n+b\n"
    rows = [{"problem_statement": ISSUE, "patch": patch}, {"id": 7, "issue": "Other", "files": ["gone.py"]}]
    write(tmp_path, {"pairs.json": form(rows)})
    for _ in range(2):
        assert import_pairs(root, tmp_path / "pairs.json").without_known_files == ["7"]
    assert len(load_fixes(root)) == 2
    assert found(root)[0] == "mail.py"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{", "line 2: Invalid JSON"),
        ('{"files": ["a"]}', "line 2: issue: Field required"),
        ('{"issue": "a", "patch": "words"}', "line 2: give `patch`"),
        ('{"id": "1", "issue": "b", "files": ["b"]}', "line 2: the id 1"),
    ],
)
def test_a_faulty_pair_is_named_and_nothing_is_imported(tmp_path, row, message):
    write(tmp_path, {"pairs": '{"id": "1", "issue": "a", "files": ["a"]}\n' + row})
    with pytest.raises(UsageError, match=message):
        import_pairs(tmp_path, tmp_path / "pairs")
    assert load_fixes(tmp_path) == []


def test_paths_of_a_real_diff(tmp_path):
    commit(tmp_path, {"한 글.py": "a\n", "a b.py": "b\n", "old.py": "c\n", "gone.py": "d\n"})
    git(tmp_path, "mv", "old.py", "new.py")
    git(tmp_path, "rm", "-q", "gone.py")
    commit(tmp_path, {"한 글.py": "e\n", "a b.py": "f\n"})
    assert sorted(patched_paths(git(tmp_path, "show"))) == ["a b.py", "new.py", "한 글.py"]
