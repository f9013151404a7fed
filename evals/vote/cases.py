"""One case for each pool and task: what the judge saw, and beside it which candidates are right."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from ...sandbox.protocol import Sandbox
from ...tools.voting.ballot import Ballot, cast_ballot
from ...tools.voting.inputs import make_inputs
from ...tools.voting.task import Task, read_task
from .data import BENCHMARKS, SAMPLES, Problem, essence, load_pool, load_problems
from .labels import label
from .running import cached_executor


@dataclass(frozen=True)
class Case:
    """Candidates are named by their position in the pool, and `right` follows that order."""

    benchmark: str
    model: str
    task_id: str
    task: Task
    ballot: Ballot
    right: Sequence[bool]

    @property
    def mixed(self) -> bool:
        return any(self.right) and not all(self.right)

    def is_right(self, winner: str | None) -> bool:
        return winner is not None and self.right[int(winner)]


def load_cases(
    data: Path, models: Sequence[str], sandbox: Sandbox, limit: int | None, say: Callable[[str], None]
) -> Iterator[Case]:
    """Yield the cases of the first `limit` tasks of each benchmark, with the default inputs."""
    for benchmark in BENCHMARKS:
        pools = {model: load_pool(data, benchmark, model) for model in models}
        problems = load_problems(data, benchmark).values()
        sampled = [one for one in problems if any(one.id in pool for pool in pools.values())][:limit]
        for done, problem in enumerate(sampled):
            if done % 25 == 0:
                say(f"{BENCHMARKS[benchmark]}: task {done + 1} of {len(sampled)}")
            samples = {model: pool[problem.id] for model, pool in pools.items() if problem.id in pool}
            yield from _cases(sandbox, benchmark, problem, samples)


def draw_mixed(data: Path, models: Sequence[str], sandbox: Sandbox, count: int) -> list[Problem]:
    """Draw tasks by seed, half from each benchmark, among those for which some pool has a choice to make."""
    drawn: list[Problem] = []
    for benchmark in BENCHMARKS:
        pools = [load_pool(data, benchmark, model) for model in models]
        problems = list(load_problems(data, benchmark).values())
        Random(0).shuffle(problems)
        drawn += islice((one for one in problems if _is_mixed(sandbox, one, pools)), count // len(BENCHMARKS))
    return drawn


def _is_mixed(sandbox: Sandbox, problem: Problem, pools: Sequence[Mapping[str, Sequence[str]]]) -> bool:
    programs = [essence(program) for pool in pools for program in pool.get(problem.id, ())]
    right = label(sandbox, problem, programs)
    return any(0 < sum(right[start : start + SAMPLES]) < SAMPLES for start in range(0, len(right), SAMPLES))


def _cases(
    sandbox: Sandbox, benchmark: str, problem: Problem, samples: Mapping[str, Sequence[str]]
) -> Iterator[Case]:
    task = read_task(problem.prompt, problem.function)
    everyone = [program for programs in samples.values() for program in programs]
    labels = dict(zip(everyone, label(sandbox, problem, [*map(essence, everyone)]), strict=True))
    execute = cached_executor(sandbox)
    # Inputs that grow from the task alone are the same for each pool, so one warm sandbox runs them all.
    shared = make_inputs(task, [], execute) if task.seeds else None
    if shared:
        cast_ballot(dict(zip(everyone, everyone, strict=True)), task.function, shared, task.examples, execute)
    for model, programs in samples.items():
        inputs = shared or make_inputs(task, programs, execute)
        named = {str(index): program for index, program in enumerate(programs)}
        ballot = cast_ballot(named, task.function, inputs, task.examples, execute)
        yield Case(benchmark, model, problem.id, task, ballot, [labels[program] for program in programs])


def recast(sandbox: Sandbox, case: Case, strategy: str, written: Sequence[str], count: int) -> Ballot:
    """Return the case's ballot under another input strategy."""
    execute, programs = cached_executor(sandbox), case.ballot.programs
    inputs = make_inputs(case.task, list(programs.values()), execute, strategy, written, count)
    return cast_ballot(programs, case.task.function, inputs, case.task.examples, execute)
