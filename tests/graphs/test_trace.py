import json

import pytest

from support.pages import result_of
from vouchgraph.apps.ui.drawing import drawing_of
from vouchgraph.graphs.store import Call, Event
from vouchgraph.graphs.trace import edges_of, route_of, steps_of
from vouchgraph.graphs.wiring import build_graph

BEGUN = [
    "session: s",
    "retrieve: a.py",
    "generate: c1 is written",
    "judge: the reproducer fails",
    "generate: c2 is written",
]
JUDGED = [*BEGUN, "judge: running c1", "judge: 2 of 2 candidates stand"]


def route(lines, **fields):
    events = [Event(time, *line.split(": ", 1)) for time, line in enumerate(lines)]
    return route_of(steps_of(events, []), result_of(**fields))


def test_the_drawings_have_the_edges_of_the_real_graph():
    real = {
        (edge.source, edge.target.replace("__end__", "deliver"))
        for edge in build_graph().compile().get_graph().edges
    }
    known = {
        job: {(start, end) for start, ends in edges_of(job).items() for end in ends} for job in ("fix", "ask")
    }

    assert known["fix"] | known["ask"] == real - {("__start__", "retrieve")}
    assert {job: set(drawing_of(job).edges) for job in known} == known


@pytest.mark.parametrize(
    ("lines", "fields", "visits", "current"),
    [
        (BEGUN, {"status": "running"}, "retrieve prepare generate", "generate"),
        ([*JUDGED, "typecheck: 0"], {"status": "done"}, "retrieve prepare generate judge typecheck judge deliver", None),
        ([*JUDGED, "generate: c3 is written"], {}, "retrieve prepare generate judge generate judge review", "review"),
        ([*JUDGED, "session: s", "review: accept"], {"status": "accepted"}, "retrieve prepare generate judge review deliver", None),
        ([*JUDGED, "review: reject"], {"status": "rejected"}, "retrieve prepare generate judge review", None),
        ([*JUDGED, "review: guide x", *JUDGED], {}, "retrieve prepare generate judge review " * 2, "review"),
        (["typecheck: errors: 0", "generate: c1"], {"job": "repair", "status": "done"}, "retrieve prepare generate judge deliver", None),
        (["retrieve: 3", *["generate: c", "cite: c"] * 2], {"job": "ask"}, "retrieve generate cite generate cite review", "review"),
    ],
)  # fmt: skip
def test_the_route_follows_the_events(lines, fields, visits, current):
    found = route(lines, **fields)

    assert (sorted(found.visits.elements()), found.current) == (sorted(visits.split()), current)


def test_steps_are_timed_without_the_wait_for_a_person():
    events = [
        Event(100, "session", ""),
        Event(109, "retrieve", ""),
        Event(9000, "session", ""),
        Event(9001, "review", ""),
    ]
    calls = [
        Call("kit0/0", 108, json.dumps({"seconds": 6})),
        Call("types/1/0", 9005, json.dumps({"seconds": 3})),
    ]

    assert [(step.node, step.start, step.end) for step in steps_of(events, calls)] == [
        ("session", 0, 0),
        ("prepare", 2, 8),
        ("retrieve", 8, 9),
        ("session", 9, 9),
        ("review", 9, 10),
        ("typecheck", 11, 14),
    ]
