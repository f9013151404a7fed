import pytest

from support.fixing import make_project, model
from support.providers import stand_in


@pytest.fixture
def server(monkeypatch):
    with stand_in(model(), monkeypatch.setenv) as running:
        yield running


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")
