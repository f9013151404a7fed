import pytest

from support.projects import write
from vouchgraph.core.errors import UsageError
from vouchgraph.core.inputs import read_text
from vouchgraph.core.settings import load_settings


def test_flags_then_variables_then_the_project(tmp_path, monkeypatch):
    write(tmp_path, {"pyproject.toml": '[tool.vouchgraph]\ntest = "a"\nsetup = "a"\ntest-timeout = 7\n'})
    monkeypatch.setenv("VOUCHGRAPH_TEST", "b")
    monkeypatch.setenv("VOUCHGRAPH_SETUP", "b")

    settings = load_settings(tmp_path, test="c", setup=None)

    assert (settings.test, settings.setup, settings.test_timeout) == ("c", "b", 7)


@pytest.mark.parametrize("key", ["model", "sandbox", "python", "max-cost", "base-url"])
def test_a_project_cannot_choose_where_code_goes(key, tmp_path):
    write(tmp_path, {"pyproject.toml": f'[tool.vouchgraph]\n{key} = "x"\n'})

    with pytest.raises(UsageError, match="cannot set"):
        load_settings(tmp_path)


def test_text_as_people_save_it(tmp_path):
    write(
        tmp_path,
        {"windows": "é\r\nb".encode("utf-8-sig"), "wide": "é".encode("utf-16"), "old": "é.".encode("cp1252")},
    )

    assert read_text(tmp_path / "windows") == "é\nb"
    for name in ("wide", "old"):
        with pytest.raises(UsageError, match="save it as UTF-8"):
            read_text(tmp_path / name)
