"""Grouping candidates by fingerprint, and finding the inputs that tell the groups apart."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from ...core.results.vote import Cluster, Difference, Outcome

Fingerprints = Mapping[str, Sequence[Outcome]]


def cluster(fingerprints: Fingerprints) -> list[Cluster]:
    """Return the groups with equal fingerprints, largest first, and otherwise in the order given."""
    groups: dict[tuple[Outcome, ...], list[str]] = {}
    for name, fingerprint in fingerprints.items():
        groups.setdefault(tuple(fingerprint), []).append(name)
    clusters = [
        Cluster(members=members, failures=sum(not outcome.ok for outcome in fingerprint))
        for fingerprint, members in groups.items()
    ]
    return sorted(clusters, key=lambda group: -len(group.members))


def differences(inputs: Sequence[str], fingerprints: Fingerprints) -> list[Difference]:
    """Return the smallest input for each way in which the candidates split, smallest first."""
    found: dict[tuple[int, ...], Difference] = {}
    for index in sorted(range(len(inputs)), key=lambda index: (len(inputs[index]), inputs[index])):
        sides: dict[Outcome, int] = {}
        split = tuple(sides.setdefault(outcomes[index], len(sides)) for outcomes in fingerprints.values())
        # Neither `1` against `1.0`, nor an exception against a value, may hide a larger input on which the
        # same candidates return different values.
        split += (len({one.value.replace(".0", "") for one in sides if one.ok}) > 1,)
        if sum(one.status != "skipped" for one in sides) > 1 and split not in found:
            found[split] = row(inputs, fingerprints, index)
    return list(found.values())


def row(inputs: Sequence[str], fingerprints: Fingerprints, index: int) -> Difference:
    """Return each candidate's outcome on one input. Outcomes that differ read differently."""
    outcomes = {name: fingerprint[index] for name, fingerprint in fingerprints.items()}
    texts = {outcome: str(outcome) for outcome in outcomes.values()}
    for text in set(texts.values()):
        alike = [outcome for outcome in texts if texts[outcome] == text]
        if len(alike) > 1:
            wholes = [outcome.value + outcome.changed for outcome in alike]
            start = len(list(takewhile(lambda column: len(set(column)) == 1, zip(*wholes, strict=False))))
            for outcome, whole in zip(alike, wholes, strict=True):
                texts[outcome] = f"{text} (at character {start}: {whole[max(0, start - 20) : start + 60]})"
    return Difference(input=inputs[index], outcomes={name: texts[one] for name, one in outcomes.items()})
