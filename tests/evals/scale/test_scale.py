from vouchgraph.core.home import home
from vouchgraph.evals.scale import run


def test_small_stores_are_built_asked_and_removed(monkeypatch):
    monkeypatch.setattr(run, "_TRIALS", 2)
    monkeypatch.setattr(run, "_apart", lambda work: work())
    monkeypatch.setattr("vouchgraph.tools.law.store.segments.SEGMENT", 300)
    result = run.run([504], [100], keep=False)
    assert (result.graph[504]["decisions"], result.graph[504]["edges"]) == (504, 2512)
    assert result.search[100]["found"] == 1
    assert not list(home("evals", "scale").iterdir())
