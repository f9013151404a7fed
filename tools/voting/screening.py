"""Which candidates, and then which inputs, are out before any vote is counted."""

from .ballot import Ballot


def screen(ballot: Ballot) -> dict[str, str]:
    """Return the candidates to drop, each with its reason.

    Examples can be wrong, so a candidate is dropped only where another meets more of them.
    """
    dropped = dict(ballot.unusable)
    for name, outcomes in ballot.fingerprints.items():
        seen = [*ballot.answers[name], *outcomes]
        if name not in dropped and seen and not any(map(ballot.is_result, seen)):
            dropped[name] = f"fails on every input: {seen[0]}"
    passes = {name: met for name, met in ballot.passes.items() if name not in dropped}
    stated = len(ballot.examples) - ballot.decided

    def rank(met: tuple[bool, ...]) -> tuple[int, int]:
        return sum(met[:stated]), sum(met[stated:])

    best = max(passes.values(), key=rank, default=())
    for name, met in passes.items():
        if rank(met) < rank(best):
            index = next(n for n in range(len(met)) if best[n] and not met[n])
            dropped[name] = (
                f"fails {'an example' if index < stated else 'the tie-break'}: {missed(ballot, name, index)}"
            )
    return dropped


def missed(ballot: Ballot, name: str, index: int) -> str:
    example = ballot.examples[index]
    wanted = (
        f"raise {example.expected[1:-1]}" if example.comparison == "raises" else f"give {example.expected}"
    )
    if example.script and not ballot.answers[name][index].ok:
        return f"{example.call}: {ballot.answers[name][index]}"
    return f"{example.call} should {wanted}, got: {ballot.answers[name][index]}"


def survivors(ballot: Ballot, keep: str | None = None) -> Ballot:
    """The candidates that are not dropped, on the inputs for which one of them gives a result."""
    dropped = screen(ballot)
    ballot = ballot.among([name for name in ballot.fingerprints if name == keep or name not in dropped])
    columns = enumerate(zip(*ballot.fingerprints.values(), strict=True))
    return ballot.on([index for index, column in columns if any(map(ballot.is_result, column))])
