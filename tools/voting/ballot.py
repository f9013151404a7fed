"""Everything that a rule may know: the candidates' text, and what they did."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...core.results.vote import Outcome
from ...core.syntax import syntax_tree
from .clusters import Fingerprints
from .examples import Example
from .execution import Execute
from .expectation import meets, printing
from .task import Task

UNSTABLE = Outcome("unstable", message="two runs differed")
NO_TASK = Task("")
_ALONE = " (a candidate runs alone, in an empty folder; --python names an interpreter that has packages)"


@dataclass(frozen=True)
class Ballot:
    """`fingerprints` follow `inputs`, and `answers` follow `examples`; both hold each program that parses.

    `unusable` says why a program cannot be called at all. The last `decided` examples are a model's.
    """

    programs: Mapping[str, str]
    inputs: Sequence[str]
    fingerprints: Fingerprints
    examples: Sequence[Example]
    answers: Fingerprints
    unusable: Mapping[str, str] = field(default_factory=dict[str, str])
    decided: int = 0
    task: Task = NO_TASK

    def is_result(self, outcome: Outcome) -> bool:
        """A value, or an exception that the task asks for."""
        return outcome.status == "ok" or outcome.status in self.task.errors

    def as_stated(self) -> "Ballot":
        """The ballot with the task's own examples alone."""
        stated = len(self.examples) - self.decided
        answers = {name: outcomes[:stated] for name, outcomes in self.answers.items()}
        return (
            replace(self, examples=self.examples[:stated], answers=answers, decided=0)
            if self.decided
            else self
        )

    @cached_property
    def passes(self) -> dict[str, tuple[bool, ...]]:
        """For each candidate, whether it meets each example."""
        return {name: tuple(map(meets, answers, self.examples)) for name, answers in self.answers.items()}

    def claims_met(self, name: str) -> int:
        outcomes = dict(zip(self.inputs, self.fingerprints[name], strict=True)) if self.task.claims else {}
        tried = [(outcomes.get(example.arguments), example, count) for example, count in self.task.claims]
        return sum(count for outcome, example, count in tried if outcome and meets(outcome, example))

    def among(self, names: Sequence[str]) -> "Ballot":
        """The ballot that these candidates alone would have given."""
        return replace(
            self,
            programs={name: self.programs[name] for name in names},
            fingerprints={name: self.fingerprints[name] for name in names if name in self.fingerprints},
            answers={name: self.answers[name] for name in names if name in self.answers},
            unusable={name: self.unusable[name] for name in names if name in self.unusable},
        )

    def on(self, indices: Sequence[int]) -> "Ballot":
        """The ballot that these inputs alone would have given."""
        fingerprints = {name: [outcomes[n] for n in indices] for name, outcomes in self.fingerprints.items()}
        return replace(self, inputs=[self.inputs[n] for n in indices], fingerprints=fingerprints)

    def stable(self) -> "Ballot":
        """Leave out each input whose outcome varies from run to run.

        Where it varies for a minority alone, the input stays: one erratic candidate must not hide what
        tells the others apart.
        """
        usable = [outcomes for name, outcomes in self.fingerprints.items() if name not in self.unusable]
        varying = [sum(outcomes[n] == UNSTABLE for outcomes in usable) for n in range(len(self.inputs))]
        return self.on([n for n, count in enumerate(varying) if not count or 2 * count < len(usable)])


def cast_ballot(
    programs: Mapping[str, str],
    task: Task,
    inputs: Sequence[str],
    execute: Execute,
    decided: Sequence[Example] = (),
) -> Ballot:
    """Run each distinct program twice, on the examples and then on the inputs. No program sees a result.

    The examples come again at the end, so that state kept between calls shows.
    """
    function, examples = task.function, [*task.examples, *decided]
    checks = [example.script or f"{function}({example.arguments}\n)" for example in examples]
    tries = [f"{function}({text}\n)" for text in inputs]
    once = [f"{function!r} in globals()", *dict.fromkeys([*checks, *tries])]
    position, calls = {call: index for index, call in enumerate(once)}, [*once, *checks]
    distinct = list(dict.fromkeys(programs.values()))
    runs = execute(distinct + distinct, calls)
    both = dict(zip(distinct, zip(runs, runs[len(distinct) :], strict=False), strict=True))
    fingerprints: dict[str, Sequence[Outcome]] = {}
    answers: dict[str, Sequence[Outcome]] = {}
    unusable: dict[str, str] = {}
    for name, program in programs.items():
        first, second = both[program]
        if error := first.load_error or second.load_error:
            unusable[name] = f"does not load: {error}" + _ALONE * error.startswith(
                "raises ModuleNotFoundError"
            )
            if not _parses(program):
                continue
        elif first.outcomes[0].value != "True":
            unusable[name] = f"does not define {function}"
        outcomes = first.outcomes if first is second else [*map(_settled, first.outcomes, second.outcomes)]
        answers[name] = [
            _with_output(outcome) if example.comparison in ("doctest", "printed") else outcome
            for example, check, again in zip(examples, checks, outcomes[len(once) :], strict=True)
            for outcome in [_settled(outcomes[position[check]], again)]
        ]
        own = [outcomes[position[call]] for call in tries]
        # What a function prints is its behaviour only if it has no other.
        only_prints = all(one.value == "None" and not one.changed for one in own if one.ok)
        fingerprints[name] = [*map(_with_output, own)] if only_prints else own
    return Ballot(programs, inputs, fingerprints, examples, answers, unusable, len(decided), task)


def _with_output(outcome: Outcome) -> Outcome:
    silent = outcome.value != "None" or not outcome.message
    return outcome if silent else Outcome("ok", printing(outcome.message), outcome.changed)


def _settled(first: Outcome, second: Outcome) -> Outcome:
    """A call near the time limit may finish only once. That is slow, not erratic."""
    if first == second or second.status in ("timeout", "skipped"):
        return first
    return second if first.status in ("timeout", "skipped") else UNSTABLE


def _parses(program: str) -> bool:
    with suppress(SyntaxError):
        syntax_tree(program)
        return True
    return False
