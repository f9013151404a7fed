"""Which candidates, and then which inputs, are out before any vote is counted."""

from .ballot import Ballot


def screen(ballot: Ballot) -> dict[str, str]:
    """Return the candidates to drop, each with its reason.

    Examples can be wrong, so a candidate is dropped only where another meets more of them.
    """
    dropped = dict(ballot.unusable)
    for name, outcomes in ballot.fingerprints.items():
        seen = [*ballot.answers[name], *outcomes]
        if name not in dropped and seen and not any(outcome.ok for outcome in seen):
            dropped[name] = f"fails on every input: {seen[0]}"
    passes = {name: met for name, met in ballot.passes.items() if name not in dropped}
    best = max(passes.values(), key=sum, default=())
    for name, met in passes.items():
        if sum(met) < sum(best):
            index = next(n for n in range(len(met)) if best[n] and not met[n])
            dropped[name] = f"fails an example: {missed(ballot, name, index)}"
    return dropped


def missed(ballot: Ballot, name: str, index: int) -> str:
    example = ballot.examples[index]
    return f"{example.call} should give {example.expected}; got {ballot.answers[name][index]}"


def survivors(ballot: Ballot) -> Ballot:
    """The candidates that are not dropped, on the inputs for which one of them returns a value."""
    dropped = screen(ballot)
    ballot = ballot.among([name for name in ballot.fingerprints if name not in dropped])
    columns = enumerate(zip(*ballot.fingerprints.values(), strict=True))
    return ballot.on([index for index, column in columns if any(outcome.ok for outcome in column)])
