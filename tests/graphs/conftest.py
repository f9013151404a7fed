import pytest

from support.fixing import make_project, model
from support.postgres import postgres_server
from support.providers import stand_in


@pytest.fixture
def server(monkeypatch):
    with stand_in(model(), monkeypatch.setenv) as running:
        yield running


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as running:
        yield running


@pytest.fixture
def team(postgres, monkeypatch):
    """The name of a new database, which is in use."""
    name = postgres.new_database()
    monkeypatch.setenv("VOUCHGRAPH_DATABASE", postgres.url(name))
    return name


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request):
    if request.param == "postgres":
        request.getfixturevalue("team")
