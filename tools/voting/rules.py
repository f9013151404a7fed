"""The voting rules, by name."""

from collections.abc import Callable

from . import published
from .ballot import Ballot
from .consensus import consensus

RULES: dict[str, Callable[[Ballot], str | None]] = {
    "default": consensus,
    "semanticvote": published.semantic_vote,
    "first-valid": published.first_valid,
    "majority": published.majority_vote,
    "weighted": published.weighted_vote,
    "mbr-exec": published.mbr_exec,
    "ast": published.ast_vote,
}
