"""The route: what each node does for each kind of request."""

from collections.abc import Callable
from typing import NamedTuple

from ..agents import generate, judge, prepare, repair, retrieve, solve
from ..agents.state import Context, State, Update
from ..core.results.session import Job

Node = Callable[[State, Context], Update]


class Nodes(NamedTuple):
    retrieve: Node
    prepare: Node
    generate: Node
    judge: Node


JOBS: dict[Job, Nodes] = {
    "fix": Nodes(retrieve.retrieve, prepare.prepare, generate.generate, judge.judge),
    "solve": Nodes(solve.retrieve, solve.prepare, solve.generate, solve.judge),
    "repair": Nodes(repair.retrieve, repair.prepare, repair.generate, repair.judge),
}
