"""What the shell offers for an option's value. Commands and options complete by themselves."""

from collections.abc import Callable
from importlib import import_module

from ...core.errors import VouchError

_NEWEST = 50


def words(*choices: str) -> Callable[[], list[str]]:
    return lambda: [*choices]


def table(module: str, name: str) -> Callable[[], list[str]]:
    """The keys of one of our tables, which is imported when Tab is pressed."""
    return lambda: [*getattr(import_module(f"...{module}", __package__), name)]


def sessions() -> list[tuple[str, str]]:
    from .. import api

    try:
        found = api.sessions(limit=_NEWEST).sessions
    except VouchError:
        return []
    # A shell evaluates what it is given here, so a session's title stays out.
    return [(one.id, f"{one.job} {one.verdict or one.status}") for one in found]
