"""The route: what each node does for each kind of request."""

from collections.abc import Callable
from typing import NamedTuple

from ..agents import ask, cite, generate, judge, prepare, repair, retrieve, solve
from ..agents.state import Context, State, Update
from ..core.results.session import Job

Node = Callable[[State, Context], Update]


class Nodes(NamedTuple):
    """An answer has nothing to run, so it has no `prepare` or `judge`."""

    retrieve: Node
    prepare: Node | None
    generate: Node
    judge: Node | None
    cite: Node = cite.cite


JOBS: dict[Job, Nodes] = {
    "fix": Nodes(retrieve.retrieve, prepare.prepare, generate.generate, judge.judge),
    "solve": Nodes(solve.retrieve, solve.prepare, solve.generate, solve.judge),
    "repair": Nodes(repair.retrieve, repair.prepare, repair.generate, repair.judge),
    "ask": Nodes(ask.retrieve, None, ask.generate, None, ask.cite),
}
