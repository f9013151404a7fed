"""One case for each pool and task: what the judge saw, and beside it which candidates are right."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from random import Random

from ...sandbox.protocol import Sandbox
from ...tools.voting.ballot import Ballot, cast_ballot
from ...tools.voting.examples import Example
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

    def first(self, count: int) -> "Case":
        """The case as it stood after `count` samples."""
        ballot = self.ballot.among(list(self.ballot.programs)[:count])
        return replace(self, ballot=ballot, right=self.right[:count])


def by_benchmark(cases: Sequence[Case]) -> dict[str, list[int]]:
    """Return the positions of each benchmark's cases."""
    groups: dict[str, list[int]] = {}
    for index, case in enumerate(cases):
        groups.setdefault(case.benchmark, []).append(index)
    return groups


def load_cases(
    data: Path,
    models: Sequence[str],
    sandbox: Sandbox,
    say: Callable[[str], None],
    *,
    limit: int | None = None,
    only: Collection[str] | None = None,
) -> list[Case]:
    """Return the cases, with the default inputs, of each benchmark's first `limit` tasks, or of `only`."""
    cases: list[Case] = []
    for benchmark in BENCHMARKS:
        pools = {model: load_pool(data, benchmark, model) for model in models}
        problems = [one for one in load_problems(data, benchmark).values() if only is None or one.id in only]
        sampled = [one for one in problems if any(one.id in pool for pool in pools.values())][:limit]
        for done, problem in enumerate(sampled):
            if done % 25 == 0:
                say(f"{BENCHMARKS[benchmark]}: task {done + 1} of {len(sampled)}")
            samples = {model: pool[problem.id] for model, pool in pools.items() if problem.id in pool}
            cases += _cases(sandbox, benchmark, problem, samples)
    return cases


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
    for model, ballot in zip(samples, cast(sandbox, task, list(samples.values())), strict=True):
        right = [labels[program] for program in samples[model]]
        yield Case(BENCHMARKS[benchmark], model, problem.id, task, ballot, right)


def cast(
    sandbox: Sandbox,
    task: Task,
    pools: Sequence[Sequence[str]],
    strategy: str = "default",
    written: Sequence[str] = (),
    decided: Sequence[Example] = (),
) -> list[Ballot]:
    """Return the ballot that the judge would get from each pool."""
    execute = cached_executor(sandbox)

    def ballot(programs: Sequence[str], inputs: Sequence[str]) -> Ballot:
        named = {str(index): program for index, program in enumerate(programs)}
        return cast_ballot(named, task, inputs, execute, decided)

    if not task.seeds:
        return [ballot(pool, make_inputs(task, pool, execute, strategy, written)) for pool in pools]
    # Inputs that grow from the task alone are the same for each pool, so one warm sandbox runs them all.
    inputs = make_inputs(task, [], execute, strategy, written)
    ballot([program for pool in pools for program in pool], inputs)
    return [ballot(pool, inputs) for pool in pools]


def recast(
    sandbox: Sandbox, cases: Sequence[Case], strategy: str, written: Mapping[str, Sequence[str]] = {}
) -> list[Case]:
    """Return the cases under another input strategy. `written` has a model's inputs for each task."""
    changed: list[Case] = []
    for task_id, group in groupby(cases, lambda case: case.task_id):
        alike = list(group)
        pools = [list(case.ballot.programs.values()) for case in alike]
        ballots = cast(sandbox, alike[0].task, pools, strategy, written.get(task_id, ()))
        changed += [replace(case, ballot=ballot) for case, ballot in zip(alike, ballots, strict=True)]
    return changed
