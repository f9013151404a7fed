import pytest

from support.providers import MODELS, stand_in
from vouchgraph.agents.models import MemoryJournal, open_model
from vouchgraph.core.settings import Settings


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("vouchgraph.agents.models.model.FIRST_PAUSE", 0.001)
    with stand_in(lambda request: "fine", monkeypatch.setenv) as server:
        yield server


@pytest.fixture(params=MODELS)
def provider(request):
    return request.param


@pytest.fixture
def connect(server):
    def connect(provider="openai", journal=None, progress=lambda line: None, **settings):
        settings = Settings(model=MODELS.get(provider, provider), **settings)
        return open_model(settings, journal or MemoryJournal(), progress)

    return connect
