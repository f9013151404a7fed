"""SemanticVote's rule and its five baselines, as published. None looks at the task's examples."""

import ast
from collections import Counter
from collections.abc import Callable, Hashable, Iterable

from ...core.syntax import syntax_tree
from .ballot import Ballot
from .clusters import cluster

_DEFINITIONS = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def semantic_vote(ballot: Ballot) -> str | None:
    """The shortest program of the largest cluster that succeeds on every input, or else of the largest."""
    clusters = cluster(ballot.fingerprints)
    best = next((group for group in clusters if not group.failures), clusters[0] if clusters else None)
    return min(best.members, key=lambda name: len(ballot.programs[name])) if best else None


def first_valid(ballot: Ballot) -> str | None:
    return next(iter(ballot.fingerprints), None)


def majority_vote(ballot: Ballot) -> str | None:
    """The commonest outputs among the candidates that fail on no input."""
    sound = [name for name, outcomes in ballot.fingerprints.items() if all(one.ok for one in outcomes)]
    return _heaviest(sound, lambda name: tuple(one.value for one in ballot.fingerprints[name]))


def weighted_vote(ballot: Ballot) -> str | None:
    """The commonest outputs, with each candidate weighted by how many of its runs succeed."""
    return _heaviest(
        ballot.fingerprints,
        lambda name: tuple(one.value for one in ballot.fingerprints[name]),
        lambda name: sum(one.ok for one in ballot.fingerprints[name]),
    )


def mbr_exec(ballot: Ballot) -> str | None:
    """The candidate that agrees most with the others, input by input, exceptions included."""
    tallies = [Counter(column) for column in zip(*ballot.fingerprints.values(), strict=True)]
    return max(
        ballot.fingerprints,
        key=lambda name: sum(
            tally[one] for tally, one in zip(tallies, ballot.fingerprints[name], strict=True)
        ),
        default=None,
    )


def ast_vote(ballot: Ballot) -> str | None:
    return _heaviest(ballot.fingerprints, lambda name: normalised(ballot.programs[name]))


def normalised(program: str) -> str:
    """Return the syntax tree without docstrings and annotations, and with variables numbered."""
    nodes = list(ast.walk(tree := syntax_tree(program)))
    bound = [node.arg for node in nodes if isinstance(node, ast.arg)]
    bound += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    numbered = {name: f"_{index}" for index, name in enumerate(dict.fromkeys(bound))}
    for node in nodes:
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            del node.body[0]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = numbered[node.arg], None
        elif isinstance(node, ast.Name):
            node.id = numbered.get(node.id, node.id)
    try:
        return ast.dump(tree)
    except (RecursionError, ValueError):
        return program


def _heaviest(
    names: Iterable[str], key: Callable[[str], Hashable], weight: Callable[[str], int] = lambda _: 1
) -> str | None:
    groups: dict[Hashable, list[str]] = {}
    for name in names:
        groups.setdefault(key(name), []).append(name)
    return max(groups.values(), key=lambda members: sum(map(weight, members)))[0] if groups else None
