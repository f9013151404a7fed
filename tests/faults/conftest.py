"""Campaigns, small here. docs/benchmarks/faults.md has their commands at full size, and the figures."""

import os

import pytest

from support import numbered
from support.kills import commands
from support.postgres import postgres_server
from support.providers import MODELS, stand_in


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("VOUCHGRAPH_MODEL", MODELS["openai"])
    with stand_in(numbered.answer, monkeypatch.setenv) as running:
        yield running


@pytest.fixture
def launch(tmp_path):
    with commands(tmp_path) as launcher:
        yield launcher


@pytest.fixture(autouse=True)
def database(monkeypatch):
    """`CAMPAIGN_POSTGRES=1` runs a campaign on Postgres."""
    if not os.environ.get("CAMPAIGN_POSTGRES"):
        yield
        return
    with postgres_server() as postgres:
        monkeypatch.setenv("VOUCHGRAPH_DATABASE", postgres.url(postgres.new_database()))
        yield
