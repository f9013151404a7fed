import pytest

from support.projects import write
from vouchgraph.tools.repo.files import is_secret, list_files
from vouchgraph.tools.repo.snapshot import take_snapshot
from vouchgraph.tools.repo.testing import is_test, suite_files

KEYS = """
    .env app/.env.local token .token token.json github_token.txt slack-token tokens.json .tokens accessTokens.json
    data/oauth_tokens.yaml bin/.token bin/token.txt scripts/secrets.toml deploy/prod-credentials api_keys.ini
"""
NO_KEYS = """
    design-tokens.json color.tokens.json added_tokens.json theme/brand_tokens.yaml bin/token bin/get-credentials
    scripts/rotate-secrets tools/libexec/api-key lib/token.py secrets/README.md tokenizer.json
"""


def test_names_of_key_files():
    assert [path for path in KEYS.split() + NO_KEYS.split() if is_secret(path)] == KEYS.split()


def test_other_tokens_are_told_apart_by_what_they_hold(tmp_path):
    files = {"design-tokens.json": '{"primary": "#0050ef"}', "github_tokens.txt": "ghp_" + "a1B2" * 9}
    assert list_files(write(tmp_path, files)) == ["design-tokens.json"]


@pytest.mark.parametrize(
    ("path", "text", "test", "collected"),
    [
        ("pkg/test_a.py", "def test_a(): ...", True, True),
        ("pkg/a_tests.py", "def test_a(): ...", True, True),
        ("pkg/testing_a.py", "class A(TestCase):\n def test_a(self): ...", True, True),
        ("pkg/testing_a.py", "def helper(): ...", False, False),
        ("pkg/ab_test.py", "def split(): ...", False, True),
        ("pkg/test.py", "class Client: ...", False, True),
        ("pkg/unused_test.py", "assert 1", True, True),
        ("tests/helper.py", "def helper(): ...", True, False),
        ("src/a.spec.ts", "", True, False),
    ],
)
def test_what_is_a_test(tmp_path, path, text, test, collected):
    snapshot = take_snapshot(
        write(tmp_path, {path: text, "pkg/main.py": "from . import ab_test, test, helper"})
    )
    assert (is_test(snapshot, path), path in suite_files(snapshot)) == (test, collected)
