"""The default rule."""

from .ballot import Ballot
from .published import mbr_exec
from .screening import survivors


def consensus(ballot: Ballot) -> str | None:
    return mbr_exec(survivors(ballot))
